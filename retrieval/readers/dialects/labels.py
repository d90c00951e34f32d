"""Labels: what each stands on, and the numbers of figures, tables and equations."""

from html import escape
from urllib.parse import quote

from lxml import etree

from retrieval.readers.blocks import HEADINGS
from retrieval.readers.captions import reads_as_caption
from retrieval.readers.dialects.cross_references import kind_of, label_key, word_for
from retrieval.readers.dialects.page import MarkdownPage
from retrieval.readers.markup import Element, remove, words
from retrieval.readers.project import Target
from retrieval.text.references import LABEL

_BLOCKS = (*HEADINGS, "figure", "img", "table", "math", "pre")


def label_of_previous(label: str) -> str:
    """HTML that labels the heading, picture, table or formula before it."""
    return f'<label data-previous="{escape(label)}"></label>' if label else ""


def label_of_next(label: str) -> str:
    return f'<label data-next="{escape(label)}"></label>' if label else ""


def attach_labels(root: Element) -> None:
    """Move each label into `data-labels` of the element that it stands on."""
    previous = None
    waiting: list[str] = []
    for element in root.xpath(".//*") if root.find(".//label") is not None else []:
        if element.tag == "label" and element.get("data-next"):
            waiting.append(element.get("data-next"))
            remove(element)
        elif element.tag == "label" and element.get("data-previous"):
            if previous is not None:
                add_label(previous, element.get("data-previous"))
                _keep_with_label(previous, element)
            remove(element)
        elif _can_be_labelled(element):
            previous = element
            for label in waiting:
                add_label(element, label)
            waiting = []
        elif element.tag == "p" and (element.text or "").strip():
            waiting = []  # A paragraph has no name to be called by.


def add_label(element: Element, label: str) -> None:
    element.set("data-labels", f"{element.get('data-labels', '')}\n{label}".strip())


def _can_be_labelled(element: Element) -> bool:
    if element.tag == "math":
        return element.get("display") == "block"
    return element.tag in _BLOCKS or element.get("data-division") is not None


def _keep_with_label(labelled: Element, label: Element) -> None:
    """No export may insert a picture between a heading and the label on the line below it."""
    holders = labelled.xpath("ancestor::div[@data-origin][1]")
    label_holders = label.xpath("ancestor::div[@data-origin][1]")
    if holders and label_holders and holders[0].getnext() is label_holders[0] and not words(label_holders[0]):
        holders[0].set("data-origin", label_holders[0].get("data-origin"))


def number_targets(root: Element, page: MarkdownPage) -> None:
    """Number what has a label, in reading order, and tell the project how the text is to call it."""
    targets: dict[Element, Target] = {}
    for element in root.xpath(".//*[@data-labels]"):
        labels = element.get("data-labels").split("\n")
        # The panels of a figure share its number.
        figures = element.xpath("ancestor-or-self::figure")
        holder = figures[0] if figures else element
        if holder not in targets:
            targets[holder] = _target(holder, labels[0], page)
        for label in labels:
            # In Jupyter Book, an equation may share its label with a heading.
            prefix = "eq:" if holder.tag == "math" and not kind_of(label) else ""
            page.project.targets[prefix + label.lower()] = targets[holder]
            page.project.targets.setdefault(label.lower(), targets[holder])
            page.project.targets.setdefault(label_key(label), targets[holder])
    heading = next(root.iter(*HEADINGS), None)
    title = page.about.get("title") or _title(heading)
    page.project.targets.setdefault(page.file.name.lower().rpartition(".")[0], Target(title))


def _target(element: Element, label: str, page: MarkdownPage) -> Target:
    if element.tag in HEADINGS:
        return Target(_title(element))
    kinds = {"figure": "figure", "img": "figure", "table": "table", "math": "equation", "pre": "listing"}
    kind = kinds.get(element.tag) or element.get("data-kind") or kind_of(label)
    if not kind:
        return Target(_title(element.find("header")))
    page.project.counts[kind] = page.project.counts.get(kind, 0) + 1
    number = str(page.project.counts[kind])
    name = f"{word_for(kind, page.words)} {number}"
    if kind == "figure":
        return _figure_target(element, Target(name, number, figure=f"label-{quote(label.lower())}"))
    if kind == "equation" and element.tag == "math":
        element.tail = f" ({number}){element.tail or ''}"
    elif element.tag in ("table", "div"):
        _prefix_title(element, name)
    return Target(name, number)


def _title(heading: Element | None) -> str:
    """Its words, without the TeX of its formulas and the marks of its footnotes."""
    if heading is None:
        return ""
    texts = heading.xpath(".//text()[not(ancestor::annotation or ancestor::a[@role])]")
    return " ".join("".join(texts).split())


def _figure_target(figure: Element, target: Target) -> Target:
    """A number that the author typed into the caption stands."""
    figure.set("data-key", target.figure)
    caption = words(figure.find("figcaption"))
    typed = LABEL.match(caption)
    if typed and reads_as_caption(caption):
        return Target(typed[0], typed[1], target.figure)
    figure.set("data-number", target.name)
    return target


def _prefix_title(element: Element, name: str) -> None:
    tag = "caption" if element.tag == "table" else "header"
    title = element.find(tag)
    if title is None:
        title = etree.Element(tag)
        element.insert(0, title)
    title.text = f"{name}: {title.text or ''}" if words(title) else name

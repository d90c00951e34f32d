"""From an HTML tree to blocks. Every reader turns its format into such a tree first.

Readers say more through attributes: `data-origin`, `data-key`, `data-number`, `data-aside` for
what is not teaching text, and a picture's `data-author`, `data-licence` and `data-source`.
"""

import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from retrieval.readers import mathml
from retrieval.readers.captions import attach_captions, reads_as_caption
from retrieval.readers.markup import Element, remove, sanitised, sanitised_content, words
from retrieval.readers.structure import Block
from retrieval.text.plain import one_line, usable, word_set

ICON_PIXELS = 40
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_KINDS = {"ul": "list", "ol": "list", "dl": "list", "table": "table", "pre": "code"}
_KINDS["blockquote"] = "text"
BLOCK_TAGS = frozenset(
    {*HEADINGS, *_KINDS}
    | word_set("p div section article aside header footer main nav figure figcaption details")
    | word_set("summary address center hgroup hr body form li dt dd tbody thead tr td th")
)
_SYNONYMS = {"b": "strong", "i": "em", "del": "s", "strike": "s", "tt": "code", "kbd": "code"}
_SILENT = ("head", "script", "style", "template", "noscript", "button", "select", "textarea", "rt")
_MEDIA = ("video", "audio", "iframe", "object", "canvas", "svg")
BACK_MATTER = re.compile(
    r"(?i)[\d.\s]*(?:references|bibliography|works cited|further reading|see also|external links"
    r"|footnotes|endnotes|(?:table of )?contents|acknowledge?ments|picture credits|answer key"
    r"|(?:review |practice |chapter )?exercises|(?:review|discussion|study) questions"
    r"|practice (?:problems|tests)|list of (?:figures|illustrations|tables)|table of figures|about the authors?"
    r"|(?:inhalts|literatur|quellen|abbildungs)verzeichnis|einzelnachweise|weblinks|siehe auch|übungen|übungsaufgaben"
    r"|table des (?:matières|figures)|sommaire|bibliogra(?:ph|f)[ií][ae]|(?:notes et )?références|voir aussi|exercices"
    r"|refer[eê]ncias|véase también|enlaces externos|ejercicios|exercícios|esercizi|оглавление|список литературы"
    r"|упражнения|目录|目次|参考文献|习题)(?:[\d.:\s]*|\s*\(.*)"
    r"|index|glossary|glossar|glossaire|glosario|índice"  # With a number, these are subjects.
)
_CONTENTS_LINE = re.compile(r"(?:\. ?){6}\d+</")


def read_blocks(root: Element, lost: Counter[str]) -> list[Block]:
    """Counts in `lost` the kinds of content that have no place in a block."""
    _normalise(root, lost)
    return attach_captions(list(_walk(root, True, "")))


def set_aside_back_matter(blocks: list[Block]) -> list[Block]:
    """Whatever stands under a heading such as "Exercises" or "References" is not teaching text."""
    under = 0
    for block in blocks:
        if block.kind == "heading" and (not under or block.level <= under):
            under = block.level if BACK_MATTER.fullmatch(one_line(block.html)) else 0
        block.teaching = block.teaching and not under and not _CONTENTS_LINE.search(block.html)
    return blocks


def describe_lost(lost: Counter[str]) -> list[str]:
    return [f"Not kept: {count} × {kind}." for kind, count in sorted(lost.items())]


def _normalise(root: Element, lost: Counter[str]) -> None:
    etree.strip_elements(root, *_SILENT, with_tail=False)
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    for element in root.iter(*_MEDIA):
        lost[f"embedded {element.tag}"] += 1
        for figure in element.xpath("ancestor::figure[1][not(.//img)]"):
            figure.set("data-aside", "")  # Only its caption is left.
    etree.strip_elements(root, *_MEDIA, with_tail=False)
    for element in root.iter(*_SYNONYMS, "span"):
        if element.get("data-figure") is None:
            element.tag = _SYNONYMS.get(element.tag, "font")  # The sanitiser keeps only a font's content.
    lost.update("place of a picture in its table (it follows the table)" for _ in root.xpath(".//table//img"))
    for foot in list(root.iter("tfoot")):
        next(foot.iterancestors()).append(foot)  # Older markup has it before the body.
    for line_end in root.xpath(".//pre//br"):
        line_end.tail = f"\n{line_end.tail or ''}"
        remove(line_end)
    for math in root.iter("math"):
        mathml.prepare(math)
    for image in list(root.iter("img")):
        sizes = [image.get(side, "") for side in ("width", "height")]
        if all(re.fullmatch(r"[0-9]{1,2}", size) and int(size) <= ICON_PIXELS for size in sizes):
            lost["icon"] += 1
            remove(image)


def _walk(element: Element, teaching: bool, origin: str) -> Iterator[Block]:
    teaching = teaching and element.get("data-aside") is None
    origin = element.get("data-origin", origin)
    tag = element.tag
    if tag == "figure" and element.find(".//img") is not None:
        yield from _figures(element, teaching, origin)
    elif tag == "img":
        yield _figure(element, element, "", teaching, origin)
    elif tag == "figcaption":
        if caption := sanitised_content(element):
            yield Block("caption", f"<p>{caption}</p>", origin, teaching)
    elif tag in HEADINGS or (tag in _KINDS and next(element.iter(*HEADINGS[:3]), None) is None):
        yield from _leaf(element, teaching, origin)
    else:
        loose = etree.Element("p")
        loose.text = element.text
        for child in list(element):
            if child.tag in BLOCK_TAGS or (
                len(child) and child.tag != "math" and next(child.iter(*BLOCK_TAGS), None) is not None
            ):
                yield from _leaf(loose, teaching, origin)
                loose = etree.Element("p")
                loose.text = child.tail
                yield from _walk(child, teaching, origin)
            else:
                loose.append(child)
        yield from _leaf(loose, teaching, origin)


def _leaf(element: Element, teaching: bool, origin: str) -> Iterator[Block]:
    """One block, and after it the pictures and captions that were inside."""
    if not len(element) and not (element.text or "").strip():
        return
    has_picture = element.find(".//img") is not None
    inner = [
        each
        for each in (element.iterdescendants("figure", "img", "figcaption", "p") if has_picture else ())
        if next(each.iterancestors("figure"), None) is None or each.getparent() is element
        if each.tag != "p" or reads_as_caption(words(each))
    ]
    for each in inner:
        remove(each)
    for each in element.iterdescendants("div", *HEADINGS):
        each.tag = "p"
    if "".join(element.itertext()).strip():
        if element.tag in HEADINGS:
            heading = Block("heading", sanitised_content(element), origin, teaching)
            heading.level = int(element.tag[1])
            heading.key, heading.number = element.get("data-key", ""), element.get("data-number", "")
            yield heading
        else:
            html = sanitised(element).replace("<p> ", "<p>").replace(" </p>", "</p>")
            html = html.replace("<p></p>", "")
            formula = html.startswith("<p><math") and html.find("</math>") == len(html) - 11
            yield Block("formula" if formula else _KINDS.get(element.tag, "text"), html, origin, teaching)
    for each in inner:
        yield from _walk(each, teaching, origin)


def _figures(figure: Element, teaching: bool, origin: str) -> Iterator[Block]:
    """A block for each picture, with the caption nearest to it, and then any other content."""
    captions = {each.getparent(): each for each in figure.iter("figcaption")}
    images = [each for each in figure.iter("img") if next(each.iterancestors("figcaption"), None) is None]
    for image in images:
        found = [captions[each] for each in image.iterancestors() if each in captions]
        caption = " ".join(sanitised_content(each) for each in reversed(found))
        yield _figure(figure, image, caption, teaching, origin)
    etree.strip_elements(figure, "img", "figcaption", with_tail=False)
    etree.strip_tags(figure, "figure")
    figure.tag = "div"
    yield from _walk(figure, False, origin)


def _figure(holder: Element, image: Element, caption: str, teaching: bool, origin: str) -> Block:
    return Block(
        "figure",
        caption,
        origin,
        teaching,
        key=holder.get("data-key", ""),
        number=holder.get("data-number", ""),
        picture=image.get("src", ""),
        alt=" ".join(usable(image.get("alt", "")).split()),
        author=image.get("data-author", ""),
        licence=image.get("data-licence", ""),
        source=image.get("data-source", ""),
        incidental=image.get("data-aside") is not None,
    )

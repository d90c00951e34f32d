"""What publishing tools say through classes and roles, put in the terms of `readers.blocks`."""

import re
from collections.abc import Set

from retrieval.readers.markup import Element, classes, remove, words
from retrieval.text.plain import word_set
from retrieval.text.references import LABEL

EPUB_TYPE = "{http://www.idpf.org/2007/ops}type"
ASIDE = word_set(
    "cover titlepage halftitlepage copyright-page toc landmarks page-list index bibliography colophon imprint "
    "acknowledgments dedication footnote footnotes endnote endnotes rearnote rearnotes practice practices "
    "assessment assessments qna credits title-page loi lot glossary"
)
_ASIDE_NAME = re.compile(r"(?i)(?:sd|mso)?(?:foot|end)notes?(?:text|-western)?|(?:mso)?to[cf]\d?|table of contents\d*")
_BYLINES = word_set("subtitle author date")
_CAPTIONS = word_set("caption figcaption figure-caption image-caption wp-caption-text msocaption")
_NOTE_MARKS = word_set("noteref footnote-ref footnote-reference sdfootnoteanc")
_FURNITURE = word_set("backlink footnote-back footnote-backref headerlink skip-link katex-html")
_BOLD = re.compile(r"font-weight:\s*(bold|[6-9]00)")
_RULE = re.compile(r"([^{}]*)\{([^{}]*)\}|[^{}]+")


def bold_classes(css: str) -> set[str]:
    """The classes that a stylesheet sets in bold."""
    names = set()
    for selectors, declarations in _RULE.findall(css):
        if not _BOLD.search(declarations):
            continue
        for selector in selectors.split(","):
            found = re.fullmatch(r"\s*(?:p|span)?\.([\w-]+)\s*", selector)
            if found:
                names.add(found[1])
    return names


def apply_conventions(root: Element, bold: Set[str] = frozenset()) -> None:
    """Change the tree in place. `bold` names the classes that the book's stylesheets set in bold."""
    for element in root.xpath(".//*[@*[name() != 'data-origin']]"):
        _apply_to_element(element, bold)
    for table in root.xpath(".//table[.//img][not(.//th)]"):
        texts = [words(cell) for cell in table.iter("td")]
        if all(LABEL.match(text) for text in texts if text):
            table.tag = "div"  # It only holds pictures and their captions in place.


def _apply_to_element(element: Element, bold: Set[str]) -> None:
    tag = element.tag
    style = element.get("style", "").replace(" ", "")
    stated_roles = f"{element.get(EPUB_TYPE, '')} {element.get('role', '')}"
    roles = set(stated_roles.replace("doc-", "").split())
    kinds = roles.union(element.get("class", "").lower().split())
    names = [*classes(element), element.get("id", "")]
    is_page_number = "pagebreak" in roles and not len(element) and len(element.text or "") < 12
    if is_page_number or (tag in ("a", "span") and (kinds & _FURNITURE or _is_unseen(element, style))):
        remove(element)
    elif tag in ("a", "sup", "span") and (kinds & _NOTE_MARKS or _links_to_note(element)):
        _mark_note(element)
    elif roles & ASIDE or (tag == "p" and kinds & _BYLINES) or any(_ASIDE_NAME.fullmatch(name) for name in names):
        element.set("data-aside", "")
    elif tag in ("p", "div") and kinds & _CAPTIONS and element.find(".//img") is None:
        element.tag = "figcaption"
    elif tag == "b" and "font-weight:normal" in style:
        element.tag = "font"  # Text pasted from Google Docs is wrapped in this.
    elif tag in ("span", "p") and (_BOLD.search(style) or not bold.isdisjoint(classes(element))):
        _embolden(element)


def _is_unseen(element: Element, style: str) -> bool:
    """Formulas are often hidden behind a picture of themselves, and are better than that picture."""
    hidden = "display:none" in style or element.get("hidden") is not None
    is_anchor = element.tag == "a" and "#" in element.get("href", "") and words(element) in ("#", "¶", "§", "🔗")
    return is_anchor or (hidden and element.find(".//math") is None)


def _links_to_note(link: Element) -> bool:
    href = link.get("href", "")
    if "#" not in href:
        return False
    is_raised_or_named = link.xpath("parent::sup | .//sup") or re.search("#_?(?:ftn|fn|edn)", href)
    return bool(is_raised_or_named and re.fullmatch(r"\[?(?:\d{1,3}|[*†‡]+)\]?", words(link)))


def _mark_note(element: Element) -> None:
    mark = next(element.iterancestors("sup"), element)
    mark.text = words(mark)
    mark[:] = []
    mark.tag = "sup"
    mark.set("data-note", "")


def _embolden(element: Element) -> None:
    strong = element.makeelement("strong")
    strong.text = element.text
    strong.extend(list(element))
    element.text = None
    element.append(strong)

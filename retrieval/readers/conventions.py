"""What publishing tools say through classes and roles, put in the terms of `readers.blocks`."""

import re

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
    selectors = (each for listed, rule in _RULE.findall(css) if _BOLD.search(rule) for each in listed.split(","))
    return {found[1] for each in selectors if (found := re.fullmatch(r"\s*(?:p|span)?\.([\w-]+)\s*", each))}


def apply_conventions(root: Element, bold: set[str] | frozenset[str] = frozenset()) -> None:
    """`bold` names the classes that the book's stylesheets set in bold."""
    for element in root.xpath(".//*[@*[name() != 'data-origin']]"):
        tag, style = element.tag, element.get("style", "").replace(" ", "")
        roles = set(f"{element.get(EPUB_TYPE, '')} {element.get('role', '')}".replace("doc-", "").split())
        kinds = roles.union(element.get("class", "").lower().split())
        names = [*classes(element), element.get("id", "")]
        is_page_number = "pagebreak" in roles and not len(element) and len(element.text or "") < 12
        if is_page_number or (tag in ("a", "span") and (kinds & _FURNITURE or _is_unseen(element, style))):
            remove(element)
        elif tag in ("a", "sup", "span") and (kinds & _NOTE_MARKS or _links_to_note(element)):
            _mark_note(element)
        elif roles & ASIDE or (tag == "p" and kinds & _BYLINES) or any(map(_ASIDE_NAME.fullmatch, names)):
            element.set("data-aside", "")
        elif tag in ("p", "div") and kinds & _CAPTIONS and element.find(".//img") is None:
            element.tag = "figcaption"
        elif tag == "b" and "font-weight:normal" in style:
            element.tag = "font"  # Text pasted from Google Docs is wrapped in this.
        elif tag in ("span", "p") and (_BOLD.search(style) or not bold.isdisjoint(classes(element))):
            _embolden(element)
    for table in root.xpath(".//table[.//img][not(.//th)]"):
        if all(LABEL.match(text) for cell in table.iter("td") if (text := words(cell))):
            table.tag = "div"  # It only holds pictures and their captions in place.


def _is_unseen(element: Element, style: str) -> bool:
    """Formulas are often hidden behind a picture of themselves, and are better than that picture."""
    hidden = "display:none" in style or element.get("hidden") is not None
    is_anchor = element.tag == "a" and "#" in element.get("href", "") and words(element) in ("#", "¶", "§", "🔗")
    return is_anchor or (hidden and element.find(".//math") is None)


def _links_to_note(link: Element) -> bool:
    raised = link.xpath("parent::sup | .//sup") or re.search("#_?(?:ftn|fn|edn)", link.get("href", ""))
    return bool(raised and "#" in link.get("href", "") and re.fullmatch(r"\[?(?:\d{1,3}|[*†‡]+)\]?", words(link)))


def _mark_note(element: Element) -> None:
    mark = next(element.iterancestors("sup"), element)
    mark.tag, mark.text, mark[:] = "sup", words(mark), []
    mark.set("data-note", "")


def _embolden(element: Element) -> None:
    strong = element.makeelement("strong")
    strong.text, strong[:] = element.text, list(element)
    element.text, element[:] = None, [strong]

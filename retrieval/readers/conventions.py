"""What publishing tools say through classes and roles, put in the terms of `readers.blocks`."""

import re
from collections.abc import Set

from retrieval.readers.footnotes import FootnoteLinker
from retrieval.readers.furniture import mark_furniture
from retrieval.readers.leaving_out import leave_out
from retrieval.readers.markup import Element, classes, remove, roles, words
from retrieval.readers.titles import join_titles
from retrieval.text.plain import word_set
from retrieval.text.references import LABEL

ASIDE = word_set(
    "cover titlepage halftitlepage copyright-page toc landmarks page-list index bibliography colophon imprint "
    "acknowledgments dedication footnote footnotes endnote endnotes rearnote rearnotes practice practices "
    "assessment assessments qna credits title-page loi lot glossary"
)
_ASIDE_NAME = re.compile(
    r"(?i)(?:sd|mso)?(?:foot|end)notes?(?:text|-western)?|(?:mso)?to[cf]\d?|table of contents\d*"
    r"|(?:half-)?title-page|copyright-page|media-attributions|textbox--exercises"  # Pressbooks
)
_BYLINES = word_set("subtitle author date")
_CAPTIONS = word_set("caption figcaption figure-caption image-caption wp-caption-text msocaption")
_NOTE_MARKS = word_set("noteref footnote-ref footnote-reference sdfootnoteanc")
_FURNITURE = word_set("backlink footnote-back footnote-backref headerlink skip-link")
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


def apply_conventions(root: Element, bold: Set[str] = frozenset(), has_linked_notes: bool = False) -> None:
    """Change the tree in place. `bold` names the classes that the book's stylesheets set in bold.

    A reader whose notes may be in other files links them first, and says so with `has_linked_notes`.
    """
    if not has_linked_notes:
        FootnoteLinker(words(root)).link(root)
    mark_furniture(root)
    join_titles(root)
    for element in root.xpath(".//*[@*[name() != 'data-origin']]"):
        _apply_to_element(element, bold)
    for table in root.xpath(".//table[.//img][not(.//th)]"):
        texts = [words(cell) for cell in table.iter("td")]
        if all(LABEL.match(text) for text in texts if text):
            table.tag = "div"  # It only holds pictures and their captions in place.


def _apply_to_element(element: Element, bold: Set[str]) -> None:
    tag = element.tag
    style = element.get("style", "").replace(" ", "")
    its_roles = roles(element)
    its_kinds = its_roles.union(element.get("class", "").lower().split())
    names = [*classes(element), element.get("id", "")]
    is_inline = tag in ("a", "span")
    if "pagebreak" in its_roles and not len(element) and len(element.text or "") < 12:
        leave_out(element, "page number")
    elif _is_anchor_sign(element):
        remove(element)
    elif is_inline and its_kinds & _FURNITURE:
        leave_out(element, "link within the page")
    elif is_inline and _is_hidden(element, style):
        leave_out(element, "hidden text")
    elif (is_inline or tag == "sup") and its_kinds & _NOTE_MARKS:
        _mark_note(element)
    elif its_roles & ASIDE or (tag == "p" and its_kinds & _BYLINES) or _has_name_of_aside(names):
        element.set("data-aside", "")
    elif tag in ("p", "div") and its_kinds & _CAPTIONS and element.find(".//img") is None:
        element.tag = "figcaption"
    elif tag == "b" and "font-weight:normal" in style:
        element.tag = "font"  # Text pasted from Google Docs is wrapped in this.
    elif tag in ("span", "p") and (_BOLD.search(style) or not bold.isdisjoint(classes(element))):
        _embolden(element)


def _has_name_of_aside(names: list[str]) -> bool:
    return any(_ASIDE_NAME.fullmatch(name) for name in names)


def _is_anchor_sign(element: Element) -> bool:
    """The link to itself that a heading shows under the pointer."""
    is_link = element.tag == "a" and "#" in element.get("href", "") and element.get("role") is None
    return is_link and words(element) in ("#", "¶", "§", "🔗")


def _is_hidden(element: Element, style: str) -> bool:
    """Formulas are often hidden behind a picture of themselves, and are better than that picture."""
    is_hidden = "display:none" in style or element.get("hidden") is not None
    return is_hidden and element.find(".//math") is None


def _mark_note(element: Element) -> None:
    """A mark whose note was not found stays as a raised number."""
    if element.xpath("descendant-or-self::a[@role='doc-noteref'][starts-with(@href, '#note-')]"):
        return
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

"""Where pictures go in a page of an author's EPUB. Importing this module imports lxml."""

import posixpath
from difflib import SequenceMatcher
from urllib.parse import unquote

from assignment.book_export.captions import is_caption_of
from assignment.book_export.sequence import Anchor
from assignment.book_export.splice import Splice
from retrieval.readers.blocks import BLOCK_TAGS
from retrieval.readers.epub import elements
from retrieval.readers.markup import HEADINGS, Element, words
from retrieval.readers.structure import Block
from retrieval.text.plain import one_line, word_set

# A figure goes after one of these, and inside any other element.
_HOLD_NO_FIGURE = word_set("p ul ol dl table pre blockquote figure hgroup header address") | set(HEADINGS)
_WRAPPERS = ("{*}figure", "{*}hgroup", "{*}header")
_COMPARED_WORDS = 50


def insert_at(page: Splice, anchor: Anchor, xml: str) -> None:
    """Add figures to a page, after the anchor's block and that block's caption."""
    if anchor.block is None:
        page.prepend(next(page.root.iter("{*}body")), xml)
        return
    in_order = list(elements(page.root))
    element = in_order[_number(anchor.origin)]
    wrappers = list(element.iterancestors(*_WRAPPERS))
    if wrappers:
        element = wrappers[-1]
    next_inner = None if _tag(element) in _HOLD_NO_FIGURE else _end_of_loose_text(element, anchor.block)

    start = in_order.index(element) + len(list(elements(element)))
    if next_inner is not None:
        start = in_order.index(next_inner)
    end = _number(anchor.next_origin) if anchor.next_origin else len(in_order)
    if end < start:  # The next block is loose text, so its origin is an element around this one.
        end = len(in_order)
    caption = _last_caption(in_order[start:end], anchor)

    if caption is not None:
        page.after(caption, xml)
    elif next_inner is not None:
        page.before(next_inner, xml)
    elif _tag(element) in _HOLD_NO_FIGURE:
        page.after(element, xml)
    else:
        page.append(element, xml)


def is_free_paragraph(element: Element) -> bool:
    """Whether it is a <p> with no picture, at a place where a figure may stand too."""
    if _tag(element) != "p" or element.find(".//{*}img") is not None:
        return False
    return not any(_tag(holder) in _HOLD_NO_FIGURE for holder in element.iterancestors())


def _last_caption(following: list[Element], anchor: Anchor) -> Element | None:
    last = None
    for element in following:
        is_paragraph = _tag(element) in ("p", "div") and not any(_is_block(child) for child in element)
        if not is_paragraph or not words(element):
            continue
        if not is_caption_of(anchor, words(element)):
            break
        last = element
    return last


def _end_of_loose_text(container: Element, block: Block) -> Element | None:
    """The child that ends the text or picture of `block`, which has no element of its own. None at the end."""
    stretches: list[tuple[list[str], Element | None]] = []
    seen = (container.text or "").split()
    for child in container:
        if _is_block(child):
            stretches.append((seen, child))
            seen = []
        elif isinstance(child.tag, str):
            seen += words(child).split()
            seen += [_file_name(image.get("src", "")) for image in child.iter("{*}img")]
        seen += (child.tail or "").split()
    stretches.append((seen, None))
    wanted = [_file_name(block.picture)] if block.kind == "figure" else one_line(block.html).split()

    def likeness(stretch: tuple[list[str], Element | None]) -> float:
        return SequenceMatcher(None, stretch[0][-_COMPARED_WORDS:], wanted[-_COMPARED_WORDS:]).ratio()

    _, end = max(reversed(stretches), key=likeness)
    return end


def _is_block(element: Element) -> bool:
    return isinstance(element.tag, str) and any(_tag(inner) in BLOCK_TAGS for inner in elements(element))


def _file_name(link: str) -> str:
    return posixpath.basename(unquote(link))


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _number(origin: str) -> int:
    return int(origin.rpartition("#")[2])

"""Finding what an export of ours added to a book: figures with a credit line, and the list of credits."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from retrieval.books.credit_lines import read_book_line
from retrieval.readers.structure import Block
from retrieval.text.plain import one_line
from retrieval.text.words import LANGUAGES, BookWords

OUR_FILE = re.compile(r"(?:^|/)enrich-([0-9a-f]{16})(?:-crop-[0-9a-f]{8})?(?P<small>-small)?\.(?:jpg|png)$")
BESIDE = "beside"  # the key of a returned figure that stood beside the paragraph before its place
CLEARING_STYLE = "clear: both; height: 0"  # of the empty element that ends the text around a small picture
SHORTEST_BESIDE_PICTURE = 100  # characters
_LONE_PARAGRAPH = re.compile(r"(?s)<p\b(?!.*(?:<p\b|display=\"block\")).*</p>")


def _any_of(*names: str) -> str:
    """A pattern for these fields of `BookWords`, in every language."""
    found: set[str] = set()
    for words in LANGUAGES.values():
        found.update(re.escape(getattr(words, name)) for name in names)
    return "|".join(sorted(found))


OUR_LABEL = re.compile(rf"(?:{_any_of('figure', 'illustration')}) \d+(?:\.\d+)*")
_CAPTION = re.compile(
    rf"(?P<label>{OUR_LABEL.pattern})\.? ?(?P<caption>.*) ?(?<=\s)(?:{_any_of('credit')}): (?P<credit>.+)"
)
_CREDITS_TITLE = re.compile(_any_of("picture_credits"))
_NAMED_LINE = re.compile(r"(?s)\s*(?:<(?:p|li)\b[^>]*>\s*)+<strong>(?P<name>.+?)\.\s?</strong>(?P<text>.+)")
LIST_ITEM = re.compile(r"(?s)<li\b.*?</li>")
_LICENCE_ADDRESS = re.compile(rf"(?i)\((?:{_any_of('licence')}): https?://\S+\)$")


@dataclass
class AddedFigure:
    figure: Block
    caption_block: Block | None  # if the reader has not given the figure its caption
    label: str
    caption: str
    credit: str  # as the list of credits has it, or else as it stands under the picture
    is_wrapped: bool = False


@dataclass
class CreditLine:
    block: Block
    previous: Block  # the one before it on the page
    item: int | None  # its place in the block, if that is a list
    name: str
    text: str


@dataclass
class CreditsPage:
    heading: Block
    words: BookWords
    lines: list[CreditLine] = field(default_factory=list)


def find_marks(
    blocks: list[Block], name_in_file: Callable[[Block], str]
) -> tuple[list[AddedFigure], list[CreditsPage]]:
    """An author may write such captions and lists too, so each needs a second sign that it is ours.

    One sign is a picture that is called by its label in the author's file, as `name_in_file` tells.
    """
    pages = _credits_pages(blocks)
    listed: dict[str, list[str]] = {}
    for page in pages:
        for line in page.lines:
            listed.setdefault(line.name, []).append(line.text)
    figures = []
    for figure in _credited_figures(blocks):
        in_full = [text for text in listed.get(figure.label, []) if _spells_out(text, figure.credit)]
        if in_full:
            figure.credit = in_full[0]
        if in_full or OUR_FILE.search(figure.figure.picture) or name_in_file(figure.figure) == figure.label:
            figures.append(figure)
    labels = {figure.label for figure in figures}
    return figures, [page for page in pages if _is_ours(page, labels)]


def can_flow(block: Block) -> bool:
    """Whether it is a paragraph that an export lets flow around a small picture, which stands before the first."""
    return block.kind == "text" and block.teaching and _LONE_PARAGRAPH.fullmatch(block.html) is not None


def can_begin_flow(block: Block) -> bool:
    """Whether it is also long enough for a picture to stand beside it."""
    return can_flow(block) and len(one_line(block.html)) >= SHORTEST_BESIDE_PICTURE


def _spells_out(listed: str, short_credit: str) -> bool:
    return all(part in listed for part in short_credit.split(", "))


def _is_ours(page: CreditsPage, labels: set[str]) -> bool:
    for line in page.lines:
        if line.name in labels or _LICENCE_ADDRESS.search(line.text) or read_book_line(line.text, page.words):
            return True
    return False


def _credited_figures(blocks: list[Block]) -> list[AddedFigure]:
    found = []
    for at, block in enumerate(blocks):
        if block.kind != "figure":
            continue
        caption_block = None
        html = f"{block.number} {block.html}"
        if not html.strip() and at + 1 < len(blocks) and blocks[at + 1].kind == "text":
            caption_block = blocks[at + 1]
            html = caption_block.html
        parts = _CAPTION.fullmatch(_text(html)) if ":" in html else None
        if parts:
            found.append(AddedFigure(block, caption_block, parts["label"], parts["caption"].strip(), parts["credit"]))
    return found


def _credits_pages(blocks: list[Block]) -> list[CreditsPage]:
    """A book that was exported twice may have two."""
    pages = []
    page = None
    for at, block in enumerate(blocks):
        is_short = len(block.html) < 100
        if block.kind in ("heading", "text") and is_short and _CREDITS_TITLE.search(block.html):
            page = _page_under(block)
            if page:
                pages.append(page)
        elif block.kind == "heading":
            page = None
        elif page:
            page.lines += _lines_in(block, blocks[at - 1])
    for page in pages:
        page.words = _closest_words(page)
    return pages


def _page_under(heading: Block) -> CreditsPage | None:
    title = _text(heading.html)
    for words in LANGUAGES.values():
        if words.picture_credits == title:
            return CreditsPage(heading, words)
    return None


def _closest_words(page: CreditsPage) -> BookWords:
    """Related languages share a title, so the line for the book decides between them."""
    for words in LANGUAGES.values():
        if words.picture_credits != page.words.picture_credits:
            continue
        if page.lines and page.lines[0].text.endswith(words.pictures_added):
            return words
    return page.words


def _lines_in(block: Block, previous: Block) -> list[CreditLine]:
    is_list = block.kind == "list"
    pieces = LIST_ITEM.findall(block.html) if is_list else [block.html]
    lines = []
    for index, piece in enumerate(pieces):
        parts = _NAMED_LINE.fullmatch(piece)
        if parts:
            item = index if is_list else None
            lines.append(CreditLine(block, previous, item, _text(parts["name"]), _text(parts["text"])))
    return lines


def _text(html: str) -> str:
    return " ".join(one_line(html).split())

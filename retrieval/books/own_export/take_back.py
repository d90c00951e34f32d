"""Importing a book that we exported: what we added is taken out again, so that the next export can add it anew."""

from dataclasses import replace
from html import escape

from retrieval.books.attribution import attribution_of
from retrieval.books.credit_lines import Attribution, listed_name, read_book_line, read_picture_line
from retrieval.books.own_export.marks import (
    BESIDE,
    LIST_ITEM,
    OUR_FILE,
    OUR_LABEL,
    AddedFigure,
    CreditLine,
    CreditsPage,
    can_begin_flow,
    find_marks,
)
from retrieval.books.own_export.original import Original
from retrieval.books.queries import current_books
from retrieval.licences import parse_licence
from retrieval.models.books import Book
from retrieval.readers.manuscript import opening_heading, title_from_name
from retrieval.readers.structure import Block, Manuscript
from retrieval.text.plain import one_line
from retrieval.text.words import LANGUAGES, BookWords


def take_back_insertions(manuscript: Manuscript, name: str, slug: str = "") -> None:
    """Move our figures to `manuscript.returned`, and drop our list of credits, also from the author's file.

    What that list says about the book and its own pictures is kept with them. `name` is that of the imported file,
    and `slug` that of the book that it may revise.
    """
    original = Original(manuscript)
    figures, pages = find_marks(manuscript.blocks, original.picture_name)
    if not (figures or pages):
        return
    for figure in figures:
        figure.is_wrapped = _is_wrapped(figure.figure, manuscript, original)
    taken = [figure for figure in figures if _take_figure(figure, original)]
    gone = {id(figure.figure) for figure in taken}
    gone |= {id(figure.caption_block) for figure in taken if figure.caption_block}
    for page in pages:
        own_blocks = [block for block in manuscript.blocks if id(block) not in gone]
        understood = _read_page(page, manuscript, own_blocks, {figure.label for figure in taken})
        if understood:
            gone |= _remove_page(page, understood, original)
    if not (figures or gone):
        return
    _split_blocks(manuscript, figures, gone)
    original.save()
    previous = current_books().filter(slug=slug).first()
    if manuscript.title == title_from_name(name):  # The credits' heading may have kept the first from being the title.
        known_title = previous.title if previous else manuscript.title
        manuscript.title = opening_heading(manuscript.blocks) or _listed_title(pages) or known_title
    if previous and previous.licence:
        _keep_attribution(manuscript, previous)
    manuscript.notes += _notes(manuscript, taken)


def _is_wrapped(figure: Block, manuscript: Manuscript, original: Original) -> bool:
    if manuscript.format == "word":
        return original.is_framed(figure)
    named = OUR_FILE.search(figure.picture)
    return manuscript.format != "markdown" and named is not None and bool(named["small"])


def _listed_title(pages: list[CreditsPage]) -> str:
    for page in pages:
        if read_book_line(page.lines[0].text, page.words):
            return page.lines[0].name
    return ""


def _keep_attribution(manuscript: Manuscript, previous: Book) -> None:
    """A book stays whose it was, though the first release did not print that, and an author may delete it."""
    known = attribution_of(previous, [Block(**block) for block in previous.full_text.blocks[:1]])
    stated = parse_licence(manuscript.licence)
    lacks_version = stated.code == parse_licence(known.licence).code and not stated.url
    if lacks_version or not manuscript.licence:
        manuscript.licence = known.licence
    manuscript.authors = manuscript.authors or known.author
    manuscript.source_url = manuscript.source_url or known.source


def _take_figure(added: AddedFigure, original: Original) -> bool:
    """One that the author has worked into the text stays there, with its credit, and is not Gold."""
    _credit(added.figure, read_picture_line(added.credit, _words_for_unknown(added.credit)))
    has_footnote = "doc-noteref" in (added.caption_block or added.figure).html
    if not has_footnote and original.remove_figure(added.figure):
        return True
    added.figure.teaching = False
    return False


def _words_for_unknown(credit: str) -> BookWords:
    for words in LANGUAGES.values():
        if words.unknown_credit in credit:
            return words
    return LANGUAGES["en"]


def _credit(figure: Block, attribution: Attribution) -> None:
    figure.author = attribution.author
    figure.licence = attribution.licence
    figure.source = attribution.source


def _read_page(page: CreditsPage, manuscript: Manuscript, blocks: list[Block], taken: set[str]) -> list[CreditLine]:
    """Give the book and its own pictures their credits. Returns the lines that are not needed any more."""
    understood = []
    lines_by_name: dict[str, list[CreditLine]] = {}
    for line in page.lines:
        book = read_book_line(line.text, page.words) if line is page.lines[0] else None
        if book:
            manuscript.authors = book.author or manuscript.authors
            manuscript.licence = book.licence
            manuscript.source_url = book.source or manuscript.source_url
            understood.append(line)
        else:
            lines_by_name.setdefault(line.name, []).append(line)
    manuscript.language = manuscript.language or page.words.language

    figures_by_name = _figures_by_name(blocks, page.words)
    for name, lines in lines_by_name.items():
        figures = figures_by_name.get(name, [])
        if len(figures) == len(lines):
            for figure, line in zip(figures, lines, strict=True):
                _credit(figure, read_picture_line(line.text, page.words))
            understood += lines
        elif name in taken or (not figures and OUR_LABEL.fullmatch(name)):  # or the author has deleted the picture
            understood += lines
    return understood


def _figures_by_name(blocks: list[Block], words: BookWords) -> dict[str, list[Block]]:
    """Under each name that the list may have for them. Markdown leaves a caption with no label as a paragraph."""
    figures: dict[str, list[Block]] = {}
    for at, block in enumerate(blocks):
        if block.kind != "figure":
            continue
        names = {listed_name(block.number, one_line(block.html) or block.alt, words)}
        if not (block.number or block.html) and at + 1 < len(blocks) and blocks[at + 1].kind == "text":
            names.add(listed_name("", one_line(blocks[at + 1].html), words))
        for name in names:
            figures.setdefault(name, []).append(block)
    return figures


def _remove_page(page: CreditsPage, lines: list[CreditLine], original: Original) -> set[int]:
    """Remove the heading and these lines. Returns the ids of the blocks that are gone. The author's additions stay."""
    gone = set()
    if original.remove_heading(page.heading):
        gone.add(id(page.heading))
    removed = [line for line in lines if original.remove_line(line)]
    # From the last, so that the earlier items of a list keep their numbers.
    for line in sorted(removed, key=lambda line: line.item or 0, reverse=True):
        if line.item is not None:
            item = list(LIST_ITEM.finditer(line.block.html))[line.item]
            line.block.html = line.block.html[: item.start()] + line.block.html[item.end() :]
        if line.item is None or "<li" not in line.block.html:
            gone.add(id(line.block))
    return gone


def _split_blocks(manuscript: Manuscript, figures: list[AddedFigure], gone: set[int]) -> None:
    """A returned figure is `incidental` if it stays among the blocks too. A wrapped one follows its paragraph."""
    added_by_block = {id(added.figure): added for added in figures}
    kept: list[Block] = []
    for at, block in enumerate(manuscript.blocks):
        stays = id(block) not in gone
        added = added_by_block.get(id(block))
        if added:
            figure = replace(block, number=added.label, html=escape(added.caption, quote=False), incidental=stays)
            following = manuscript.blocks[at + (2 if added.caption_block else 1) :][:1]
            is_beside = added.is_wrapped and not stays and bool(following) and can_begin_flow(following[0])
            if is_beside:
                figure.key = BESIDE
            manuscript.returned.append((len(kept) + 1 if is_beside else len(kept), figure))
        if stays:
            kept.append(block)
    manuscript.blocks = kept


def _notes(manuscript: Manuscript, taken: list[AddedFigure]) -> list[str]:
    if not taken:
        return ["The list of credits from an earlier export is written anew with the next one."]
    notes = [
        f"Pictures from an earlier export: {len(taken)}. They are under Curate, and are not Gold. "
        "The next export numbers and credits them anew."
    ]
    labels = {added.label for added in taken}
    mentioned = set()
    for block in manuscript.blocks:
        mentioned.update(labels.intersection(OUR_LABEL.findall(block.html)))
    if mentioned:
        notes.append(f"The text mentions {', '.join(sorted(mentioned))}. Check these numbers in the next export.")
    return notes

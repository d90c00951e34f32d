"""Typesetting a book with Typst. Importing this module imports it, and lxml."""

import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from html import escape
from pathlib import Path

from assignment.book_export import sequence
from assignment.book_export.edition import Edition, Illustration, Insertion
from assignment.book_export.footnotes import as_text, footnotes_of
from assignment.book_export.formats import pdf_fonts
from assignment.book_export.formats.pdf_blocks import PARAGRAPH_END, TypstBlocks
from assignment.book_export.formats.pdf_code import array, call, joined, percent, string
from assignment.book_export.paper import PAPERS
from assignment.book_export.text_direction import book_direction
from assignment.book_export.xhtml import with_links
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.readers.structure import Block

PRINT_DPI = 300  # More only makes the file larger.
LONG_BOOK_CHARACTERS = 150_000  # It gets a table of contents, and its chapters begin a page.
LONGEST_CHARACTERS = 6_000_000  # with markup. Typst takes about 600 MB of memory for a million.
_TYPESETTER = Path(__file__).with_name("pdf_typesetter.py")
_STYLE = Path(__file__).with_name("pdf_style.typ")
_LANGUAGE = re.compile(r"(?i)([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}))?(?:[-_].*)?")


def write_pdf(edition: Edition, path: Path, progress: Progress) -> None:
    """Typst works in a folder that has the book's pictures and nothing else, and can read no file outside it."""
    if _characters(edition) > LONGEST_CHARACTERS:
        raise InputError(
            f"“{edition.book.title}” is too long for one PDF: it has over {LONGEST_CHARACTERS:,} characters "
            "with its markup. Export it in another format, or import it in parts."
        )
    parts = list(sequence.parts(edition, wrapping=True))
    source = _Source(edition, parts).code(progress)
    pictures = {_file_name(part): part for part in parts if isinstance(part, Illustration)}
    with tempfile.TemporaryDirectory() as folder:
        for name, picture in progress.track(list(pictures.items()), "Writing pictures"):
            Path(folder, name).write_bytes(picture.read(PRINT_DPI))
        _typeset(source, folder, path, progress)


def _characters(edition: Edition) -> int:
    return sum(len(block.html) for block in edition.blocks)


def _typeset(source: str, folder: str, path: Path, progress: Progress) -> None:
    progress.start("Setting the pages")
    command = [sys.executable, "-P", str(_TYPESETTER), folder, str(path), *pdf_fonts.FOLDERS]
    with tempfile.TemporaryFile() as code, tempfile.TemporaryFile() as errors:
        code.write(source.encode())
        code.seek(0)
        with subprocess.Popen(command, stdin=code, stderr=errors) as typesetter:
            try:
                while typesetter.poll() is None:
                    progress.changed()  # raises `Cancelled`
                    with suppress(subprocess.TimeoutExpired):
                        typesetter.wait(timeout=1)
            finally:
                typesetter.kill()
        if typesetter.returncode:
            errors.seek(0)
            lines = errors.read().decode(errors="replace").splitlines() or ["the memory may have run out"]
            raise InputError(f"{path.name} could not be typeset: {lines[-1]}")


class _Source:
    """The Typst code of one book."""

    def __init__(self, edition: Edition, parts: list[Block | Illustration]) -> None:
        self._edition = edition
        self._parts = parts
        self._direction = book_direction(edition)
        self._footnotes = footnotes_of(parts)
        self._blocks = TypstBlocks(self._direction, self._footnotes)
        self._is_long = _characters(edition) > LONG_BOOK_CHARACTERS
        headings = [part for part in parts if isinstance(part, Block) and part.kind == "heading"]
        self._title = headings[0]
        self._levels = sorted({heading.level for heading in headings[1:]})

    def code(self, progress: Progress) -> str:
        lines = [f"show: {self._settings()}"]
        wrapped: Insertion | None = None
        paragraphs: list[Block] = []
        for part in progress.track(self._parts, "Writing text"):
            if isinstance(part, Insertion) and part.is_wrapped:
                wrapped = part
                paragraphs = []
            elif isinstance(part, Illustration):
                lines.append(call("picture", *self._picture(part), self._caption(part)))
            elif wrapped and part.kind == sequence.END_OF_WRAP:
                lines.append(self._beside(wrapped, paragraphs))
                wrapped = None
            elif wrapped:
                paragraphs.append(part)
            elif part.kind == "heading":
                lines += self._heading(part)
            elif part.kind != "note":
                lines.append(self._blocks.block(part))
            elif part.key not in self._footnotes:
                lines.append(self._blocks.block(as_text(part)))
        lines += self._credits()
        return _STYLE.read_text(encoding="utf-8") + "".join(f"#{line}\n" for line in lines)

    def _settings(self) -> str:
        book = self._edition.book
        stated = _LANGUAGE.fullmatch(book.language)
        return call(
            "book.with",
            title=string(book.title),
            author=array([string(book.authors)] if book.authors else []),
            paper=string(PAPERS[self._edition.paper].typst_name),
            fonts=array(map(string, pdf_fonts.families(self._edition.words.language))),
            lang=string(stated[1] if stated else "en"),
            region=string(stated[2]) if stated and stated[2] else "none",
            dir=self._direction,
        )

    def _heading(self, heading: Block) -> list[str]:
        words = self._blocks.inline(heading.html)
        if heading is self._title:
            lines = [self._blocks.directed(call("book-title", words), heading.html)]
            if self._is_long and self._levels:
                contents = call("outline", title=string(self._edition.words.contents), depth="2")
                lines += [contents, "pagebreak(weak: true)"]
            return lines
        level = self._levels.index(heading.level) + 1
        code = call("heading", words, level=str(level))
        direction = self._blocks.direction_of(heading.html)
        if direction != self._direction:  # Not in a block, which would let it be the last line of a page.
            code = f"{{ set text(dir: {direction}); {code} }}"
        begins_page = self._is_long and level == 1 and len(self._levels) > 1
        return ["pagebreak(weak: true)", code] if begins_page else [code]

    def _picture(self, picture: Illustration) -> list[str]:
        """Its file, alt text and width."""
        alt = picture.alt or picture.caption
        return [string(_file_name(picture)), string(alt) if alt else "none", percent(picture.layout.share)]

    def _caption(self, picture: Illustration) -> str:
        html = picture.caption_html or escape(picture.caption)
        if picture.label:
            html = f"<strong>{escape(picture.label)}.</strong> {html}"
        if not html:
            return "none"
        parts = [self._blocks.inline(html)]
        if isinstance(picture, Insertion):
            parts += ["linebreak()", call("credit", self._blocks.inline(escape(picture.credit_line)))]
        return call("text", joined(parts), dir=self._blocks.direction_of(html))

    def _beside(self, picture: Insertion, paragraphs: list[Block]) -> str:
        caption = self._caption(picture)
        words = []
        for paragraph in paragraphs:
            words += [*self._blocks.words(paragraph), PARAGRAPH_END]
        code = call("beside", *self._picture(picture), percent(picture.frame_share), caption, array(words))
        return self._blocks.directed(code, paragraphs[0].html)

    def _credits(self) -> list[str]:
        lines = []
        for credit in self._edition.credited():
            html = f"<strong>{escape(credit.name)}.</strong> {with_links(credit.full_credit)}"
            lines.append(self._blocks.inline(html))
        return [call("credits", string(self._edition.credits_title), *lines)] if lines else []


def _file_name(picture: Illustration) -> str:
    """A picture may be in the book twice, at different sizes."""
    return f"{picture.layout.width_cm:.1f}-{picture.file}"

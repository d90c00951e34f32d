"""Markdown, written from scratch or as the author's own file with pictures added."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from markdownify import ATX, MarkdownConverter

from assignment.book_export.edition import CREDITS_TITLE, Edition, Illustration, Insertion
from assignment.book_export.webpage import write_pictures
from enrich_site.progress import Progress
from enrich_site.tables import encoding_of
from retrieval.bank.files import read_file
from retrieval.books.structure import Block
from retrieval.readers.pictures import is_file

# Markdown has no way to say these, but takes them as HTML.
_NEEDS_HTML = re.compile(
    r"<dl>|<ol[^>]* type=|colspan|rowspan|<caption>|<t[dh]>(?:(?!</t[dh]>).)*?(?:<[uo]l|<table|</p><p>)"
)


class _Converter(MarkdownConverter):
    def convert_math(self, element: Any, text: str, parent_tags: Any) -> str:
        return re.sub(r"[*_`\[\]\\|$~]", lambda sign: f"&#{ord(sign[0])};", str(element))


_CONVERTER = _Converter(
    heading_style=ATX, escape_misc=True, sub_symbol="<sub>", sup_symbol="<sup>", table_infer_header=True, bullets="-"
)


def write_markdown(edition: Edition, path: Path, progress: Progress) -> None:
    parts = list(edition.parts())
    folder = write_pictures([part for part in parts if isinstance(part, Illustration)], path, progress)
    texts, before = [], ""
    for part in progress.track(parts, "Writing text"):
        kind = part.html[:3] if isinstance(part, Block) else ""
        if kind == before and kind in ("<ul", "<ol"):
            texts.append("<!-- -->")  # Or two lists would read as one.
        texts.append(_block(part) if isinstance(part, Block) else _figure(part, folder))
        before = kind
    if credited := edition.credited():
        texts.append(_credits(credited, 1))
    path.write_bytes(("\n\n".join(texts) + "\n").encode())


def insert_into_markdown(edition: Edition, original: bytes, path: Path, progress: Progress) -> None:
    # Where a file is not Unicode and nobody has named its encoding, what is added keeps to ASCII, which suits any.
    encoding = encoding_of(original, path.name, edition.book.encoding or "ascii")
    if original[:2] in (b"\xff\xfe", b"\xfe\xff"):
        encoding = "utf-16-le" if original[0] == 0xFF else "utf-16-be"
    text = original.decode(encoding, "surrogateescape")
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"

    def add(line: int, markdown: str) -> None:
        ending = lines[line - 1].replace(newline, "\n")
        blank_before = "" if ending == "\n" or ending.endswith("\n\n") else "\n" if ending.endswith("\n") else "\n\n"
        blank_after = "\n" if line < len(lines) and lines[line].strip() else ""
        added = f"{blank_before}{markdown}\n{blank_after}".replace("\n", newline)
        lines[line - 1] += added.encode(encoding, "xmlcharrefreplace").decode(encoding)

    placed = edition.by_origin()
    folder = write_pictures([each for pictures in placed.values() for each in pictures], path, progress)
    for line, pictures in placed.items():
        add(int(line), "\n\n".join(_figure(picture, folder) for picture in pictures))
    if credited := edition.closing_credits():
        levels = [block.level for block in edition.blocks if block.kind == "heading"]
        add(len(lines), _credits(credited, min(levels[1:] or [2])))
    path.write_bytes(edition.cleaned("".join(lines).encode(encoding, "surrogateescape")))


def write_own_pictures(edition: Edition, folder: Path) -> None:
    """Where the author's links expect them."""
    for at, picture in edition.own.items():
        if is_file(name := edition.blocks[at].picture) and ".." not in name.split("/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(edition.cleaned(read_file(picture.image.original_path)))


def _block(block: Block) -> str:
    if block.kind == "heading":
        return _CONVERTER.convert(f"<h{block.level}>{block.html}</h{block.level}>").strip()
    return block.html if _NEEDS_HTML.search(block.html) else _CONVERTER.convert(block.html).strip("\n")


def _figure(picture: Illustration, folder: str) -> str:
    words = f"**{_text(picture.label)}.** " * bool(picture.label) + _text(picture.caption)
    if isinstance(picture, Insertion):
        words = f"{words.rstrip()}  \nCredit: {_text(picture.credit)}"
    return f"![{_text(picture.alt)}]({folder}/{picture.file})\n\n{words}".rstrip()


def _credits(pictures: Iterable[Illustration], level: int) -> str:
    lines = (f"- **{_text(each.name)}.** {_text(each.full_credit)}" for each in pictures)
    return f"{'#' * level} {CREDITS_TITLE}\n\n" + "\n".join(lines)


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|$~{}]|^[#+-]|(?<=^\d)[.)]", r"\\\g<0>", text)

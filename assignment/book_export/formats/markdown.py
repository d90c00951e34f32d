"""Markdown, written from scratch or as the author's own file with pictures added."""

import re
from collections.abc import Iterable
from html import escape
from pathlib import Path

from assignment.book_export import sequence
from assignment.book_export.credits import Credit
from assignment.book_export.edition import Edition, Illustration, Insertion
from assignment.book_export.formats.base import AuthorsFile, InsertingFormat
from assignment.book_export.formats.markdown_file import MarkdownFile
from assignment.book_export.formats.picture_folder import write_pictures
from assignment.book_export.text_direction import book_direction
from enrich_site.progress import Progress
from retrieval.pixels.files import read_file

_WITH_ATTRIBUTES = (".qmd", ".rmd")


class MarkdownExport(InsertingFormat):
    name = "markdown"
    label = "Markdown"
    suffixes = (".md", ".markdown", ".qmd", ".rmd")
    holds_pictures = False

    def write(self, edition: Edition, path: Path, progress: Progress) -> None:
        from assignment.book_export.formats.markdown_blocks import MarkdownBlocks  # imports markdownify

        parts = list(sequence.parts(edition))
        pictures = [part for part in parts if isinstance(part, Illustration)]
        folder = write_pictures(pictures, path, progress)
        converter = MarkdownBlocks(parts)
        texts = []
        if book_direction(edition) == "rtl":
            texts.append(f"---\nlang: {edition.book.language}\ndir: rtl\n---")
        previous_tag = ""
        for part in progress.track(parts, "Writing text"):
            if isinstance(part, Illustration):
                texts.append(_figure(part, folder, path, converter.inline(part.caption_html)))
                previous_tag = ""
                continue
            tag = part.html[:3]
            if tag == previous_tag and tag in ("<ul", "<ol"):
                texts.append("<!-- -->")  # Or two lists would read as one.
            texts.append(converter.block(part))
            previous_tag = tag
        credited = edition.credited()
        if credited:
            texts.append(_credits(edition.credits_title, credited, level=1))
        path.write_bytes(("\n\n".join(texts) + "\n").encode())

    def not_arrived(self, edition: Edition, path: Path) -> list[str]:
        from assignment.book_export import arrival, read_back  # import lxml

        return arrival.not_arrived(edition, read_back.read_markdown(path))

    def insert(self, edition: Edition, original: AuthorsFile, path: Path, progress: Progress) -> None:
        file = MarkdownFile(original.data, path.name, edition.book.encoding)
        anchors = sequence.anchors(edition, original.chapter)
        all_pictures = []
        for anchor in anchors:
            all_pictures += anchor.pictures
        folder = write_pictures(all_pictures, path, progress)
        for anchor in anchors:
            figures = "\n\n".join(_figure(picture, folder, path) for picture in anchor.pictures)
            file.add_after(file.last_line(anchor), figures)
        credited = edition.closing_credits(original.chapter)
        if credited:
            levels = [block.level for block in edition.blocks if block.kind == "heading"]
            level_below_title = min(levels[1:], default=2)
            file.add_after(len(file.lines), _credits(edition.credits_title, credited, level_below_title))
        path.write_bytes(edition.cleaned(file.result()))

    def write_linked_files(self, edition: Edition, folder: Path) -> None:
        """The book's own pictures, where the author's links expect them."""
        from retrieval.readers.pictures import is_file  # imports lxml

        for at, picture in edition.own.items():
            name = edition.blocks[at].picture
            if is_file(name) and ".." not in name.split("/"):
                target = folder / name
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(edition.cleaned(read_file(picture.image.original_path)))


def _figure(picture: Illustration, folder: str, book: Path, caption: str = "") -> str:
    """`caption` is Markdown, for one that is more than plain text."""
    words = caption or _escaped(picture.caption)
    if picture.label:
        words = f"**{_escaped(picture.label)}.** {words}"
    if isinstance(picture, Insertion):
        words = f"{words.rstrip()}  \n{_escaped(picture.credit_line)}"
    return f"{_image(picture, folder, book)}\n\n{words}".rstrip()


def _image(picture: Illustration, folder: str, book: Path) -> str:
    """Plain Markdown has no sizes. HTML does, but some converters drop it, so it is used only for a chosen size."""
    link = f"{folder}/{picture.file}"
    image = f"![{_escaped(picture.alt)}]({link})"
    if not isinstance(picture, Insertion):
        return image
    if book.suffix.lower() in _WITH_ATTRIBUTES:
        return f"{image}{{width={picture.layout.share:.0%}}}"
    if picture.approved.size:
        return f'<img src="{link}" alt="{escape(picture.alt)}" width="{picture.layout.share:.0%}">'
    return image


def _credits(title: str, credits: Iterable[Credit], level: int) -> str:
    lines = [f"- **{_escaped(credit.name)}.** {_escaped(credit.full_credit)}" for credit in credits]
    return f"{'#' * level} {title}\n\n" + "\n".join(lines)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|$~{}^@]|^[#+-]|(?<=^\d)[.)]", r"\\\g<0>", text)

"""What is kept of an uploaded manuscript while its heading levels are being chosen."""

import json
from dataclasses import dataclass
from html import escape
from pathlib import PurePosixPath
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import Http404

from enrich_site.uploads import FOLDER
from retrieval.books import outline
from retrieval.books.store import likely_levels, slug_for
from retrieval.readers.structure import Block, Levels, Manuscript
from retrieval.text.plain import one_line

OPENING_CHARACTERS = 120


@dataclass
class Preview:
    """`skeleton` has the headings, and under each one paragraph that stands for `words[its index]` words."""

    upload: str
    title: str
    slug: str
    subject: str
    guess: list[int]
    skeleton: list[dict[str, Any]]
    words: list[int]
    notes: list[str]
    encoding: str = ""

    @property
    def token(self) -> str:
        return PurePosixPath(self.upload).parent.name

    def headings(self) -> list[dict[str, Any]]:
        return [
            {"level": block.level, "title": one_line(block.html), "teaching": block.teaching}
            for block in self._blocks()
            if block.kind == "heading"
        ]

    def cut(self, levels: Levels) -> list[dict[str, Any]]:
        """The sections that these levels would make, for the page."""
        book = Manuscript(self.title, self._blocks(), format="", read_picture=lambda name: b"")
        sections = []
        for section in outline.cut(book, levels):
            subsections = [self._summary(subsection) for subsection in section.subsections]
            sections.append({"chapter": section.chapter, "title": section.title, "subsections": subsections})
        return sections

    def _blocks(self) -> list[Block]:
        return [Block(**values) for values in self.skeleton]

    def _summary(self, subsection: outline.OutlineSubsection) -> dict[str, Any]:
        return {
            "title": subsection.title,
            "words": sum(self.words[paragraph.block] for paragraph in subsection.paragraphs),
            "opening": subsection.paragraphs[0].text.rpartition("\n")[2],  # without its minor headings
        }


def save_preview(book: Manuscript, upload: str, slug: str, encoding: str) -> Preview:
    skeleton, words = _skeleton(book.blocks)
    slug = slug_for(book, slug)
    preview = Preview(
        upload=upload,
        title=book.title,
        slug=slug,
        subject=book.subject,
        guess=list(likely_levels(book, slug)),
        skeleton=[block.as_json() for block in skeleton],
        words=words,
        notes=book.notes,
        encoding=encoding,
    )
    content = json.dumps(vars(preview)).encode()
    default_storage.save(_path(preview.token), ContentFile(content))
    return preview


def _skeleton(blocks: list[Block]) -> tuple[list[Block], list[int]]:
    """The headings with the opening of the text under each, and how many words each of these stands for."""
    skeleton: list[Block] = []
    words: list[int] = []
    for block in blocks:
        if block.kind == "heading":
            skeleton.append(block)
            words.append(0)
        elif block.teaching and block.kind != "figure":
            text = one_line(block.html)
            if not skeleton or skeleton[-1].kind == "heading":
                skeleton.append(Block("text", escape(text[:OPENING_CHARACTERS])))
                words.append(0)
            words[-1] += len(text.split())
    return skeleton, words


def preview_or_404(token: str) -> Preview:
    if not default_storage.exists(_path(token)):
        raise Http404("This upload has expired.")
    with default_storage.open(_path(token)) as file:
        return Preview(**json.load(file))


def _path(token: str) -> str:
    """Beside the upload, so that the two expire together."""
    return f"{FOLDER}/{token}/outline.preview"

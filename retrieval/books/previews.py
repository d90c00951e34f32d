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
        blocks = (Block(**each) for each in self.skeleton)
        return [
            {"level": block.level, "title": one_line(block.html), "teaching": block.teaching}
            for block in blocks
            if block.kind == "heading"
        ]

    def cut(self, levels: Levels) -> list[dict[str, Any]]:
        book = Manuscript(self.title, [Block(**each) for each in self.skeleton], "", str.encode)
        return [
            {
                "chapter": section.chapter,
                "title": section.title,
                "subsections": [
                    {
                        "title": each.title,
                        "words": sum(self.words[paragraph.block] for paragraph in each.paragraphs),
                        "opening": each.paragraphs[0].text.rpartition("\n")[2],
                    }
                    for each in section.subsections
                ],
            }
            for section in outline.cut(book, levels)
        ]


def save_preview(book: Manuscript, upload: str, slug: str, encoding: str) -> Preview:
    skeleton: list[Block] = []
    words: list[int] = []
    for block in book.blocks:
        if block.kind == "heading":
            skeleton.append(block)
            words.append(0)
        elif block.teaching and block.kind != "figure":
            text = one_line(block.html)
            if not skeleton or skeleton[-1].kind == "heading":
                skeleton.append(Block("text", escape(text[:OPENING_CHARACTERS])))
                words.append(0)
            words[-1] += len(text.split())
    slug = slug_for(book, slug)
    guess = list(likely_levels(book, slug))
    blocks = [block.as_json() for block in skeleton]
    preview = Preview(upload, book.title, slug, book.subject, guess, blocks, words, book.notes, encoding)
    default_storage.save(_path(preview.token), ContentFile(json.dumps(vars(preview)).encode()))
    return preview


def preview_or_404(token: str) -> Preview:
    if not default_storage.exists(_path(token)):
        raise Http404("This upload has expired.")
    with default_storage.open(_path(token)) as file:
        return Preview(**json.load(file))


def _path(token: str) -> str:
    """Beside the upload, so that the two expire together."""
    return f"{FOLDER}/{token}/outline.preview"

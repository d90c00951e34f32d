"""Book JSON: the plainest way in for researchers' own data."""

import json
import re
from html import escape
from typing import Any

from enrich_site.errors import InputError
from enrich_site.tables import decode
from retrieval.readers.omissions import Omissions
from retrieval.readers.structure import LONGEST_TITLE, MAX_CONCEPTS, Block, BookFile, Levels, Manuscript
from retrieval.text.plain import usable


class _Object:
    """A JSON object whose complaints say where in the file it stands."""

    def __init__(self, value: Any, where: str) -> None:
        if not isinstance(value, dict):
            raise InputError(f"{where} must be an object, in braces.")
        self.values = {key.strip().lower(): each for key, each in value.items() if each is not None}
        self.where = where

    def report_unread(self, known: str, lost: Omissions) -> None:
        """Name in `lost` the keys that are not among the words of `known`."""
        for key, value in self.values.items():
            if key not in known.split():
                lost.add(f'the key "{key[:40]}"', self.where, json.dumps(value, ensure_ascii=False))

    def text(self, key: str, required: bool = False) -> str:
        value = self.values.get(key, "")
        if not isinstance(value, str):
            raise InputError(f'{self.where}: "{key}" must be text.')
        if required and not value.strip():
            raise InputError(f'{self.where} has no "{key}".')
        return " ".join(usable(value).split())

    def texts(self, key: str, separator: str) -> list[str]:
        """One text may stand for the list, if `separator` parts its items."""
        values = self.values.get(key, [])
        values = re.split(separator, values) if isinstance(values, str) else values
        if not isinstance(values, list) or not all(isinstance(each, str) for each in values):
            raise InputError(f'{self.where}: "{key}" must be a list of texts.')
        texts = [" ".join(usable(value).split()) for value in values]
        return [text for text in texts if text]

    def objects(self, key: str, noun: str) -> list["_Object"]:
        values = self.values.get(key)
        if not isinstance(values, list):
            raise InputError(f'{self.where} needs a list of "{key}".')
        return [_Object(value, f"{self.where}, {noun} {number}") for number, value in enumerate(values, 1)]

    def content(self) -> list[Block]:
        """Its paragraphs, and then its pictures."""
        blocks = []
        for text in self.texts("paragraphs", r"\n\s*\n"):
            blocks.append(Block("text", f"<p>{escape(text, False)}</p>"))
        for path in self.texts("images", "[;\n]"):
            blocks.append(Block("figure", picture=path.replace("\\", "/")))
        return blocks

    def heading(self, level: int, used_keys: set[str]) -> Block:
        key = self.text("id", required=True)
        if key in used_keys:
            raise InputError(f'{self.where}: the id "{key}" is used twice.')
        if len(key) > LONGEST_TITLE:
            raise InputError(f"{self.where}: the id has more than {LONGEST_TITLE} characters.")
        used_keys.add(key)
        return Block("heading", escape(self.text("title"), False), key=key, level=level)


def read(file: BookFile) -> Manuscript:
    root = _parse(file)
    lost = Omissions()
    root.report_unread("title sections subject licence license language", lost)
    blocks = _blocks(root, lost)
    return Manuscript(
        title=root.text("title", required=True),
        blocks=blocks,
        format="json",
        read_picture=file.read_beside,
        levels=Levels(1, 2, 3),
        subject=root.text("subject"),
        licence=root.text("licence") or root.text("license"),
        language=root.text("language"),
        lost=lost,
    )


def _parse(file: BookFile) -> _Object:
    text = decode(file.data, file.name, file.encoding)
    try:
        # Numbers stay as typed, so that the ids 4.1 and 4.10 differ.
        value = json.loads(text, parse_int=str, parse_float=str, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name} is not valid JSON: {error.msg} on line {error.lineno}.") from error
    except RecursionError as error:
        raise InputError(f"{file.name} is nested too deeply to be a book.") from error
    return _Object(value, file.name)


def _blocks(root: _Object, lost: Omissions) -> list[Block]:
    blocks = []
    section_keys: set[str] = set()
    subsection_keys: set[str] = set()
    chapter = ""
    for section in root.objects("sections", "section"):
        if section.text("chapter") != chapter:
            chapter = section.text("chapter")
            blocks.append(Block("heading", escape(chapter, False), level=1))
        heading = section.heading(2, section_keys)
        if re.fullmatch(r"\d+(\.\d+)+", heading.key):
            heading.number = heading.key
        blocks += [heading, *section.content()]
        section.report_unread("id chapter title subsections paragraphs images", lost)
        for subsection in section.objects("subsections", "subsection"):
            subsection.report_unread("id title paragraphs concepts images", lost)
            blocks += _subsection_blocks(subsection, subsection_keys)
    return blocks


def _subsection_blocks(subsection: _Object, used_keys: set[str]) -> list[Block]:
    if "paragraphs" not in subsection.values:
        raise InputError(f'{subsection.where} needs a list of "paragraphs".')
    heading = subsection.heading(3, used_keys)
    if "concepts" in subsection.values:
        heading.concepts = subsection.texts("concepts", "[,;\n]")
        if len(heading.concepts) >= MAX_CONCEPTS:
            raise InputError(f"{subsection.where} must have fewer than {MAX_CONCEPTS} concepts.")
    return [heading, *subsection.content()]

"""Book JSON: the plainest way in for researchers' own data."""

import json
import re
from collections import Counter
from collections.abc import Callable
from html import escape
from typing import Any

from enrich_site.errors import InputError
from enrich_site.tables import decode
from retrieval.readers.blocks import describe_lost
from retrieval.readers.structure import LONGEST_TITLE, MAX_CONCEPTS, Block, Levels, Manuscript
from retrieval.text.plain import usable


class _Object:
    """A JSON object whose complaints say where in the file it stands."""

    def __init__(self, value: Any, where: str) -> None:
        if not isinstance(value, dict):
            raise InputError(f"{where} must be an object, in braces.")
        self.values = {key.strip().lower(): each for key, each in value.items() if each is not None}
        self.where = where

    def unread(self, known: str) -> list[str]:
        return [f'the key "{key[:40]}"' for key in self.values if key not in known.split()]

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
        return [text for each in values if (text := " ".join(usable(each).split()))]

    def objects(self, key: str, noun: str) -> list["_Object"]:
        if not isinstance(values := self.values.get(key), list):
            raise InputError(f'{self.where} needs a list of "{key}".')
        return [_Object(each, f"{self.where}, {noun} {at}") for at, each in enumerate(values, 1)]

    def content(self) -> list[Block]:
        blocks = [Block("text", f"<p>{escape(each, False)}</p>") for each in self.texts("paragraphs", r"\n\s*\n")]
        return blocks + [Block("figure", picture=each.replace("\\", "/")) for each in self.texts("images", "[;\n]")]

    def heading(self, level: int, used: set[str]) -> Block:
        if (key := self.text("id", required=True)) in used:
            raise InputError(f'{self.where}: the id "{key}" is used twice.')
        if len(key) > LONGEST_TITLE:
            raise InputError(f"{self.where}: the id has more than {LONGEST_TITLE} characters.")
        used.add(key)
        return Block("heading", escape(self.text("title"), False), key=key, level=level)


def read_book_json(data: bytes, name: str, read_picture: Callable[[str], bytes], encoding: str = "") -> Manuscript:
    text = decode(data, name, encoding)
    try:
        # Numbers stay as typed, so that the ids 4.1 and 4.10 differ.
        root = _Object(json.loads(text, parse_int=str, parse_float=str, strict=False), name)
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON: {error.msg} on line {error.lineno}.") from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to be a book.") from error
    blocks: list[Block] = []
    section_keys: set[str] = set()
    subsection_keys: set[str] = set()
    chapter, lost = "", Counter(root.unread("title sections subject licence license language"))
    for section in root.objects("sections", "section"):
        if section.text("chapter") != chapter:
            chapter = section.text("chapter")
            blocks.append(Block("heading", escape(chapter, False), level=1))
        blocks.append(heading := section.heading(2, section_keys))
        heading.number = heading.key if re.fullmatch(r"\d+(\.\d+)+", heading.key) else ""
        blocks += section.content()
        lost.update(section.unread("id chapter title subsections paragraphs images"))
        for subsection in section.objects("subsections", "subsection"):
            lost.update(subsection.unread("id title paragraphs concepts images"))
            if "paragraphs" not in subsection.values:
                raise InputError(f'{subsection.where} needs a list of "paragraphs".')
            blocks.append(heading := subsection.heading(3, subsection_keys))
            if "concepts" in subsection.values:
                heading.concepts = subsection.texts("concepts", "[,;\n]")
                if len(heading.concepts) >= MAX_CONCEPTS:
                    raise InputError(f"{subsection.where} must have fewer than {MAX_CONCEPTS} concepts.")
            blocks += subsection.content()
    return Manuscript(
        title=root.text("title", required=True),
        blocks=blocks,
        format="json",
        read_picture=read_picture,
        levels=Levels(1, 2, 3),
        subject=root.text("subject"),
        licence=root.text("licence") or root.text("license"),
        language=root.text("language"),
        notes=describe_lost(lost),
    )

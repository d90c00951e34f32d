"""Pandoc's `{#label .class key="value"}`, and the options in the head of an R Markdown chunk."""

import re
from dataclasses import dataclass, field

QUOTED = r"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')"""
ATTRIBUTES = rf"\{{ *+(?:#\w|[.=][A-Za-z]|- *+(?=[#.}}])|[\w.-]++=)(?:{QUOTED}|[^{{}}]){{0,500}}+\}}"
_PIECE = re.compile(
    rf"(?P<key>[\w.-]++) *= *(?P<value>{QUOTED}|\w*+\((?:{QUOTED}|[^()])*+\)|[^\s,]*)|(?P<word>[^\s,=]+)"
)


@dataclass
class Attributes:
    label: str = ""
    words: list[str] = field(default_factory=list)  # Classes without their dot, and bare words.
    values: dict[str, str] = field(default_factory=dict)


def parse_attributes(text: str) -> Attributes:
    attributes = Attributes()
    for piece in _PIECE.finditer(text.strip().removeprefix("{").removesuffix("}")):
        if piece["key"]:
            attributes.values[piece["key"]] = unquoted(piece["value"])
        elif piece["word"].startswith("#"):
            attributes.label = piece["word"][1:]
        else:
            attributes.words.append(piece["word"].lstrip("."))
    return attributes


def unquoted(value: str) -> str:
    if not re.fullmatch(QUOTED, value):
        return value
    return re.sub(r"""\\([\\"'])""", r"\1", value[1:-1])

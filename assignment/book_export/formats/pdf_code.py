"""Writing Typst code. A book's words enter it only through `string`, so none of them is ever run."""

import re
from collections.abc import Iterable

NOTHING = "[]"
_NOT_LITERAL = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029]')
# Quotation marks and dashes from Windows, which some books hold as control characters.
_MISREAD_AS_CONTROLS = {code: bytes([code]).decode("cp1252", "ignore") or code for code in range(0x80, 0xA0)}


def string(text: str) -> str:
    text = text.translate(_MISREAD_AS_CONTROLS)
    escaped = _NOT_LITERAL.sub(lambda found: f"\\u{{{ord(found[0]):x}}}", text)
    return f'"{escaped}"'


def call(function: str, *arguments: str, **named: str) -> str:
    """All arguments are code. An underscore in a name stands for a hyphen."""
    settings = [f"{name.replace('_', '-')}: {value}" for name, value in named.items()]
    return f"{function}({', '.join([*settings, *arguments])})"


def joined(parts: Iterable[str]) -> str:
    """Strings and content, as one piece of content."""
    return call("seq", *parts)


def array(items: Iterable[str]) -> str:
    return "(" + "".join(f"{item}, " for item in items) + ")"


def percent(share: float) -> str:
    return f"{share:.2%}"

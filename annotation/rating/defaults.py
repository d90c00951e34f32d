"""The wording and settings that a new campaign starts from. They live in `wording/`."""

import tomllib
from pathlib import Path
from typing import Any

WORDING = Path(__file__).with_name("wording")


def default_settings(kind: str) -> dict[str, Any]:
    """Values for a `Campaign`'s fields: `Campaign(kind=kind, **default_settings(kind))`.

    `questions`, `comprehension` and `attention_checks` are lists for `parse_questions`.
    `practice` is {"text", "feedback", "answers": {question key: value}}, and for highlighting
    "marked": [phrases of the text]. An empty list or dict turns that step off.
    """
    files = (WORDING / f"{kind}.toml", WORDING / "attention.toml")
    return tomllib.loads("\n".join(file.read_text("utf-8") for file in files))


def default_consent() -> str:
    return (WORDING / "consent.md").read_text("utf-8").strip()

"""Model-written examples of text that teaches, and of text that never calls for a picture."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

LIST_MARK = "- "
BETWEEN_HEADINGS = " | "


class Example(NamedTuple):
    text: str
    is_list: bool
    teaches: bool


def passage_examples() -> list[Example]:
    lines = _lines_by_group()
    examples = []
    for group in ("teaching passages", "other passages"):
        teaches = group == "teaching passages"
        for line in lines[group]:
            examples.append(Example(line.removeprefix(LIST_MARK), line.startswith(LIST_MARK), teaches))
    return examples


def heading_examples() -> list[Example]:
    lines = _lines_by_group()
    examples: list[Example] = []
    for group in ("teaching headings", "other headings"):
        teaches = group == "teaching headings"
        for line in lines[group]:
            examples.extend(Example(heading, False, teaches) for heading in line.split(BETWEEN_HEADINGS))
    return examples


def _lines_by_group() -> dict[str, list[str]]:
    """The lines under each [group] of the file, without its comments."""
    groups = defaultdict(list)
    group = ""
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            group = line.strip("[]")
        elif line and not line.startswith("#"):
            groups[group].append(line)
    return groups

"""What the chapter files of one book share while they are read."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Target(NamedTuple):
    """What a label stands on: a "figure", "table", "equation", "section" or the like, and how the text calls it."""

    kind: str
    number: str = ""
    title: str = ""


@dataclass
class Project:
    tool: str = ""  # The module in `layouts` that recognised the folder.
    root: str = "."  # The project's folder, from that of the file being read.
    language: str = ""
    shows_code: bool = True  # Whether cells that say nothing about it show their code.
    macros: dict[str, str] = field(default_factory=dict)  # {TeX command without its backslash: what it stands for}
    variables: dict[str, str] = field(default_factory=dict)
    works: dict[str, tuple[str, str]] = field(default_factory=dict)  # {key in the bibliography: (authors, year)}
    targets: dict[str, Target] = field(default_factory=dict)  # by label; each chapter adds its own
    counts: dict[str, int] = field(default_factory=dict)  # {kind of target: how many have been numbered}

"""What the chapter files of one book share while they are read."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from retrieval.formulas import Macros


class Target(NamedTuple):
    """What a label stands on."""

    name: str  # What the text calls it: "Figure 2", or a section's title.
    number: str = ""
    figure: str = ""  # Its key, if it is a figure.


def _no_macros() -> "Macros":
    from retrieval.formulas import Macros  # imports lxml

    return Macros()


@dataclass
class Project:
    tool: str = ""  # "quarto", "bookdown", "myst", "mdbook" or "d2l", if the folder is laid out for one.
    root: str = "."  # The project's folder, from that of the file being read.
    language: str = ""
    cell_options: dict[str, object] = field(default_factory=dict)  # for cells that do not say otherwise
    macros: "Macros" = field(default_factory=_no_macros)
    variables: dict[str, str] = field(default_factory=dict)
    works: dict[str, tuple[str, str]] = field(default_factory=dict)  # {key in the bibliography: (authors, year)}
    targets: dict[str, Target] = field(default_factory=dict)  # by label; each chapter adds its own
    counts: dict[str, int] = field(default_factory=dict)  # {kind of target: how many have been numbered}

"""What a source of pictures is. A new one is a module with a subclass, and a line in `registry.SOURCES`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from enrich_site.progress import Progress
from retrieval.bank.store import NewPicture
from retrieval.models.web import GatherStep
from retrieval.picture_sources.plan import GatheringPlan


@dataclass(frozen=True)
class Lookup:
    """One thing to look up: a concept, an article or a file. A file may come with the words that stood by it."""

    kind: GatherStep.Kind
    title: str
    caption: str = ""
    alt: str = ""


class PictureSource(ABC):
    """Leads from a book's concepts to pictures. Gathering keeps the steps, so a source need not know how to resume.

    An `InputError` from `follow` or `download` skips that step. An `UnreachableError` has it tried again later.
    """

    title: ClassVar[str]  # The collection is called "<title> for <book>".
    files_per_request: ClassVar[int] = 1  # How many files `prepare` is given at a time.

    def __init__(self, plan: GatheringPlan, file: Path | None, sleep: Callable[[float], None]) -> None:
        """`file` is what the user gave, if anything. Waiting with `sleep` lets the job be cancelled."""
        self.plan = plan
        self.file = file
        self.sleep = sleep

    @abstractmethod
    def first_lookups(self, progress: Progress) -> list[Lookup]:
        """Where to begin. The same plan must give the same list, by which a gathering is found again."""

    def follow(self, step: GatherStep) -> list[Lookup]:
        """What a concept or an article leads to. A source that lists files straight away needs none."""
        return []

    def prepare(self, files: Sequence[GatherStep]) -> None:  # noqa: B027
        """Look up, in one request, what is needed to download these files."""

    @abstractmethod
    def download(self, file: GatherStep) -> NewPicture:
        """The picture with its caption and credit."""

    def close(self) -> None:  # noqa: B027
        """Release connections."""

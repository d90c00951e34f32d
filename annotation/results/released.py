"""The rating files released with Singh, Zouhar and Sachan (2023): a file per rater, a line per page."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from annotation.models.answers import Answer
from annotation.models.campaigns import Campaign
from annotation.tasks.kind import default_settings
from annotation.tasks.questions import Question, parse_questions
from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from enrich_site.sources import FolderSource, Source, open_source
from enrich_site.tables import decode

MAX_FILE_BYTES = 32 * 2**20
MAX_PAGES = 10_000
MAX_NAME = 100
FIELDS = {
    "l_local_relevancy": "local_relevance",
    "l_local_redundancy": "local_redundancy",
    "l_what_included": "image_type",
    "l_global_relevant": "global_relevance",
    "l_global_redundancy": "global_redundancy",
    "l_global_useful": "usefulness",
}
KIND = "rating"  # the kind of task whose questions these are
QUESTIONS = {question.key: question for question in parse_questions(default_settings(KIND)["questions"])}
GROUPS = {"author_annotation": "authors", "user_annotation": "educators"}


class RatedPicture(NamedTuple):
    subsection: str
    position: int
    name: str


class Origin(NamedTuple):
    """The columns of an `Answer` that tell where it came from."""

    basis: str = Answer.Basis.OWN.value
    judgement: int | None = None


PageAnswers = dict[tuple[RatedPicture, str], str]  # values, by picture and question


@dataclass(frozen=True)
class RatedPage:
    section: str  # subject/book/number
    system: str
    subsections: list[str]
    pictures: list[RatedPicture]
    answers: PageAnswers
    started: datetime | None
    submitted: datetime | None
    seconds: float | None
    speeding: bool = False
    protocol: str = Campaign.Protocol.PAPER.value
    origins: dict[tuple[RatedPicture, str], Origin] = field(default_factory=dict)  # by the keys of `answers`

    @property
    def subject(self) -> str:
        parts = self.section.split("/")
        return parts[0] if len(parts) > 2 else ""

    @property
    def book(self) -> str:
        parts = self.section.split("/")
        return parts[1] if len(parts) > 2 else ""


@dataclass(frozen=True)
class RaterFile:
    name: str
    rater: str
    group: str
    pages: list[RatedPage]
    flags: list[str] = field(default_factory=list)  # values of `Participant.Flag`


def read_ratings(path: Path, progress: Progress = SILENT, encoding: str = "") -> list[RaterFile]:
    """Read a folder, a zip or one file. The folder that holds a file names its rater's group."""
    if path.is_file() and path.suffix.lower() != ".zip":
        path = path.resolve()
        return [_read_file(FolderSource(path.parent), path.name, GROUPS.get(path.parent.name, ""), encoding)]
    with open_source(path) as source:
        names = [name for name in source.names if name.lower().endswith(".jsonl")]
        if not names:
            raise InputError(f"{path.name}: holds no .jsonl file of ratings")
        files = []
        for name in progress.track(names, "Reading ratings"):
            folder = PurePosixPath(name).parent.name or GROUPS.get(source.label, "")
            files.append(_read_file(source, name, folder, encoding))
        return files


def _read_file(source: Source, name: str, folder: str, encoding: str) -> RaterFile:
    text = decode(source.read(name, MAX_FILE_BYTES), name, encoding)
    pages = []
    for line, record in _records(text, name):
        try:
            pages.append(_read_page(record))
        except KeyError as error:
            raise InputError(f"{name}, line {line}: the page has no {error}") from error
        except InputError as error:
            raise InputError(f"{name}, line {line}: {error}") from error
        except (TypeError, ValueError, AttributeError, OverflowError, OSError) as error:
            raise InputError(f"{name}, line {line}: not a page in the paper's format ({error})") from error
    if len(pages) > MAX_PAGES:
        raise InputError(f"{name}: more than {MAX_PAGES:,} pages by one rater")
    return RaterFile(name, PurePosixPath(name).stem[:MAX_NAME], GROUPS.get(folder, folder)[:MAX_NAME], pages)


def _records(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each line's number and JSON value."""
    for line, content in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if content.strip():
                yield line, json.loads(content)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large")
            raise InputError(f"{name}, line {line}: not JSON ({cause}). Each line must hold one page.") from error


def _read_page(record: Any) -> RatedPage:
    system = _text(record["mode"]).lower().removeprefix("retrievals_")
    section = _text(record["subsection"])
    subsections = [PurePosixPath(_text(text)).stem for text in record["texts"]]
    pictures = _read_pictures(record["imgs"], subsections)
    answers = _read_answers(record["responses"], pictures)
    started = _moment(record.get("start_time"))
    submitted = _moment(record.get("end_time"))
    seconds = (submitted - started).total_seconds() if started and submitted else None
    return RatedPage(section, system, subsections, list(pictures.values()), answers, started, submitted, seconds)


def _read_pictures(names_by_subsection: Any, subsections: list[str]) -> dict[str, RatedPicture]:
    """The pictures, by the key that a response has for them."""
    has_all_subsections = len(names_by_subsection) == len(subsections)
    if not has_all_subsections or not all(isinstance(names, list) for names in names_by_subsection):
        raise InputError("'imgs' must hold a list of pictures for each of the 'texts'")
    pictures = {}
    for index, names in enumerate(names_by_subsection):
        for position, name in enumerate(names):
            pictures[f"s_{index}_q_{position}"] = RatedPicture(subsections[index], position + 1, _text(name))
    return pictures


def _read_answers(responses: Any, pictures: dict[str, RatedPicture]) -> PageAnswers:
    answers = {}
    for place, response in responses.items():
        if place not in pictures:
            raise InputError(f"the response {place!r} belongs to no picture in 'imgs'")
        for label, given in response.items():
            if label not in FIELDS:
                raise InputError(f"{label!r} is not one of the questions ({', '.join(FIELDS)})")
            question = FIELDS[label]
            value = _read_value(QUESTIONS[question], given)
            if value:
                answers[pictures[place], question] = value
    return answers


def _moment(stamp: Any) -> datetime | None:
    """Milliseconds since 1970. Ten digits are seconds: as milliseconds they would fall in that year."""
    if stamp is None:
        return None
    number = float(stamp)
    seconds = number if 1e9 <= number < 1e10 else number / 1000
    return datetime.fromtimestamp(seconds, UTC)


def _read_value(question: Question, given: Any) -> str:
    """The value to store for a response, which is one choice, a list of them, or a dictionary of ticks."""
    if isinstance(given, dict):
        given = [choice for choice, ticked in given.items() if ticked]
    chosen = given if isinstance(given, list) else [given or ""]
    try:
        return question.read([" ".join(choice.lower().replace("/", " or ").split()) for choice in chosen])
    except InputError as error:
        allowed = ", ".join(choice.value for choice in question.choices)
        raise InputError(f"{given!r} is no answer to {question.key}, which takes: {allowed}") from error


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or re.search(r"[\0\ud800-\udfff]", value):
        raise InputError(f"{value!r:.60} stands where a name should")
    return value.strip()

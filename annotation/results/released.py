"""The rating files released with Singh, Zouhar and Sachan (2023): a file per rater, a line per page."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from annotation.rating.defaults import default_settings
from annotation.rating.questions import Question, parse_questions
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
QUESTIONS = {question.key: question for question in parse_questions(default_settings("rating")["questions"])}
GROUPS = {"author_annotation": "authors", "user_annotation": "educators"}


class Picture(NamedTuple):
    subsection: str
    position: int
    name: str


@dataclass(frozen=True)
class RatedPage:
    section: str  # subject/book/number
    system: str
    subsections: list[str]
    pictures: list[Picture]
    answers: dict[tuple[Picture, str], str]
    started: datetime | None
    submitted: datetime | None

    @property
    def seconds(self) -> float | None:
        return (self.submitted - self.started).total_seconds() if self.started and self.submitted else None


@dataclass(frozen=True)
class RaterFile:
    name: str
    rater: str
    group: str
    pages: list[RatedPage]


def read_ratings(path: Path, progress: Progress = SILENT, encoding: str = "") -> list[RaterFile]:
    """Read a folder, a zip or one file. The folder that holds a file names its rater's group."""
    if path.is_file() and path.suffix.lower() != ".zip":
        path = path.resolve()
        return [_read_file(FolderSource(path.parent), path.name, GROUPS.get(path.parent.name, ""), encoding)]
    with open_source(path) as source:
        names = [name for name in source.names if name.lower().endswith(".jsonl")]
        if not names:
            raise InputError(f"{path.name}: holds no .jsonl file of ratings")
        return [
            _read_file(source, name, PurePosixPath(name).parent.name or GROUPS.get(source.label, ""), encoding)
            for name in progress.track(names, "Reading ratings")
        ]


def _read_file(source: Source, name: str, folder: str, encoding: str) -> RaterFile:
    pages = []
    for line, record in _records(decode(source.read(name, MAX_FILE_BYTES), name, encoding), name):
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
    for line, content in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if content.strip():
                yield line, json.loads(content)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large")
            raise InputError(f"{name}, line {line}: not JSON ({cause}). Each line must hold one page.") from error


def _read_page(record: Any) -> RatedPage:
    system, section = _text(record["mode"]).lower().removeprefix("retrievals_"), _text(record["subsection"])
    subsections = [PurePosixPath(_text(text)).stem for text in record["texts"]]
    if len(record["imgs"]) != len(subsections) or not all(isinstance(names, list) for names in record["imgs"]):
        raise InputError("'imgs' must hold a list of pictures for each of the 'texts'")
    pictures = {
        f"s_{at}_q_{position}": Picture(subsections[at], position + 1, _text(name))
        for at, names in enumerate(record["imgs"])
        for position, name in enumerate(names)
    }
    answers = {}
    for place, response in record["responses"].items():
        if place not in pictures:
            raise InputError(f"the response {place!r} belongs to no picture in 'imgs'")
        for field, given in response.items():
            if field not in FIELDS:
                raise InputError(f"{field!r} is not one of the questions ({', '.join(FIELDS)})")
            if value := _read_value(QUESTIONS[FIELDS[field]], given):
                answers[pictures[place], FIELDS[field]] = value
    started, submitted = (_moment(record.get(key)) for key in ("start_time", "end_time"))
    return RatedPage(section, system, subsections, list(pictures.values()), answers, started, submitted)


def _moment(stamp: Any) -> datetime | None:
    """Milliseconds since 1970. Ten digits are seconds: as milliseconds they would fall in that year."""
    if stamp is None:
        return None
    return datetime.fromtimestamp(float(stamp) / (1 if 1e9 <= float(stamp) < 1e10 else 1000), UTC)


def _read_value(question: Question, given: Any) -> str:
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

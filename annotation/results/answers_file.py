"""Reading the answers.csv of a rating campaign, so that ratings can move from one Enrich to another."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from annotation.models.answers import Answer
from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant
from annotation.results.import_matching import MAX_PSEUDONYM
from annotation.results.released import MAX_NAME, QUESTIONS, Origin, RatedPage, RatedPicture, RaterFile
from annotation.results.wording import counted, listing
from annotation.tasks.questions import SEPARATOR
from enrich_site.errors import InputError
from enrich_site.tables import Row, read_table

SUFFIXES = (".csv", ".xlsx")
REQUIRED = ("rater", "book", "passage", "system", "subsection", "image", "image_position", "question", "value")
OPTIONAL = (
    "subject",
    "group",
    "rater_flags",
    "speeding",
    "position",
    "started_at",
    "submitted_at",
    "seconds",
    "counted",
    "protocol",
    "basis",
    "judgement",
)
LARGEST_NUMBER = 32_767  # of the columns that store them


class AnswersFile(NamedTuple):
    raters: list[RaterFile]
    notes: list[str]  # what was left out


def read_answers_file(path: Path, encoding: str = "") -> AnswersFile:
    """The counted answers to the six standard questions. A file from before the short protocol reads as the paper's."""
    table = read_table(path.read_bytes(), path.name, REQUIRED, OPTIONAL, encoding=encoding)
    counted_rows = [row for row in table if row["counted"].lower() != "false"]
    rows_of_rater: dict[str, list[Row]] = {}
    other_questions = set()
    for row in counted_rows:
        if row["question"] in QUESTIONS:
            rows_of_rater.setdefault(row["rater"], []).append(row)
        else:
            other_questions.add(row["question"])

    notes = []
    if len(counted_rows) < len(table):
        notes.append(f"It leaves out {counted(len(table) - len(counted_rows), 'answer')} that did not count.")
    if other_questions:
        keys = listing([f"“{key:.50}”" for key in sorted(other_questions)[:10]])
        notes.append(f"Only the six standard questions are read, so not {keys}.")

    raters = []
    for rater, rows in rows_of_rater.items():
        group = rows[0]["group"][:MAX_NAME]
        flags = [flag for flag in Participant.Flag.values if flag in rows[0]["rater_flags"].split(SEPARATOR)]
        raters.append(RaterFile(path.name, rater[:MAX_PSEUDONYM], group, _pages(rows, path.name), flags))
    return AnswersFile(raters, notes)


def _pages(rows: Iterable[Row], name: str) -> list[RatedPage]:
    """One rater's pages, in the order in which they saw them."""
    pages: dict[tuple[int, str, str], RatedPage] = {}
    for row in rows:
        try:
            key = (_number(row, "position") if row["position"] else 0, _section(row), row["system"])
            if key not in pages:
                pages[key] = _empty_page(row)
            _add_answer(pages[key], row)
        except InputError as error:
            raise InputError(f"{name}, line {row.line}: {error}") from error
    return [pages[key] for key in sorted(pages, key=lambda key: key[0])]


def _section(row: Row) -> str:
    """As in the paper's files, whose own sections an export names in full."""
    if row["passage"].startswith(f"{row['subject']}/{row['book']}/"):
        return row["passage"]
    return f"{row['subject'].replace('/', '-')}/{row['book']}/{row['passage']}"


def _empty_page(row: Row) -> RatedPage:
    for column in ("rater", "passage", "system"):
        if not row[column]:
            raise InputError(f"the {column} is missing")
    return RatedPage(
        section=_section(row),
        system=row["system"],
        subsections=[],
        pictures=[],
        answers={},
        started=_moment(row, "started_at"),
        submitted=_moment(row, "submitted_at"),
        seconds=_seconds(row),
        speeding=row["speeding"].lower() == "true",
        protocol=_protocol(row),
    )


def _add_answer(page: RatedPage, row: Row) -> None:
    picture = RatedPicture(row["subsection"], _number(row, "image_position"), row["image"])
    question = QUESTIONS[row["question"]]
    if (picture, question.key) in page.answers:
        raise InputError(f"this rater's answer to {question.key} about this picture is in the file twice")
    if _protocol(row) != page.protocol:
        raise InputError("one page cannot have two protocols")
    chosen = row["value"].split(SEPARATOR)
    if not set(chosen) <= set(question.values):
        allowed = ", ".join(question.values)
        raise InputError(f"{row['value']!r:.60} is no answer to {question.key}, which takes: {allowed}")

    if picture not in page.pictures:
        page.pictures.append(picture)
    if picture.subsection not in page.subsections:
        page.subsections.append(picture.subsection)
    page.answers[picture, question.key] = question.read(chosen)
    page.origins[picture, question.key] = _origin(row)


def _protocol(row: Row) -> str:
    """Shared rows must never pass for answers of their own, so a column that was deleted is no way round."""
    protocol = row["protocol"] or Campaign.Protocol.PAPER.value
    if protocol not in Campaign.Protocol.values:
        raise InputError(f"the protocol must be {' or '.join(Campaign.Protocol.values)}")
    if protocol == Campaign.Protocol.PAPER and (row["judgement"] or row["basis"] not in ("", Answer.Basis.OWN)):
        raise InputError("only the short protocol has shared, implied or numbered judgements")
    return protocol


def _origin(row: Row) -> Origin:
    if _protocol(row) == Campaign.Protocol.PAPER:
        return Origin()
    if row["basis"] not in Answer.Basis.values:
        raise InputError(f"the basis must be one of {', '.join(Answer.Basis.values)}")
    if row["basis"] == Answer.Basis.IMPLIED:
        return Origin(row["basis"])
    return Origin(row["basis"], _number(row, "judgement"))


def _number(row: Row, column: str) -> int:
    """pandas saves a column that has gaps as 1.0, 2.0 and so on."""
    digits = row[column].removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 6 and 1 <= int(digits) <= LARGEST_NUMBER):
        raise InputError(f"{column} must be a whole number from 1 to {LARGEST_NUMBER:,}, not {row[column]!r:.60}")
    return int(digits)


def _seconds(row: Row) -> float | None:
    if not row["seconds"]:
        return None
    digits = row["seconds"].replace(",", ".")
    if not digits.removeprefix("-").replace(".", "", 1).isdecimal() or len(digits) > 30:
        raise InputError(f"seconds must be a number, not {row['seconds']!r:.60}")
    return float(digits)


def _moment(row: Row, column: str) -> datetime | None:
    if not row[column]:
        return None
    try:
        moment = datetime.fromisoformat(row[column])
    except ValueError as error:
        raise InputError(f"{column} must be a time such as 2027-01-04 11:17:43, not {row[column]!r:.60}") from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

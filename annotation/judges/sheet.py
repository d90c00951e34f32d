"""A judge without an address: its blind questions as a download, and the reading of the filled-in sheet."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from django.template.loader import render_to_string

from annotation.answer_export.files import BYTE_ORDER_MARK
from annotation.judges.asking import NO_ANSWER, SectionQuestions, Shown, read_choices
from annotation.judges.prompts import meaning_of
from annotation.models.judges import Judge, JudgeSection
from annotation.tasks.fields import FieldValues, QuestionField
from annotation.tasks.questions import SEPARATOR
from enrich_site.downloads import Member
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from enrich_site.tables import Row, csv_lines, read_table
from retrieval.models.images import Image
from retrieval.pixels.files import read_file

COLUMNS = ("id", "text", "subsections", "pictures", "question", "how_many", "choices", "answer")
NO_ANSWER_WORDS = "no answer"


def sheet_members(judge: Judge) -> Iterator[Member]:
    """The files of the zip to answer from."""
    yield "README.txt", [render_to_string("annotation/judges/sheet_readme.txt", {"no_answer": NO_ANSWER_WORDS})]
    yield "guidelines.md", [judge.guidelines]
    yield "questions.csv", chain([BYTE_ORDER_MARK], csv_lines(COLUMNS, _question_rows(judge)))
    for section in judge.sections.order_by("position").iterator():
        yield _text_path(section), _text_lines(section)
    for image in Image.objects.filter(judge_pictures__section__judge=judge).distinct().order_by("pk").iterator():
        yield _picture_path(image), [read_file(image.path("display"))]


def import_answers(judge: Judge, data: bytes, name: str, progress: Progress, encoding: str = "") -> list[str]:
    """Store the answers of a sheet, or none if a row is wrong. Returns notes on what was not used."""
    table = read_table(data, name, ["id", "answer"], COLUMNS[1:-1], encoding=encoding)
    rows_with_id = defaultdict(list)
    for row in table:
        if row["answer"]:
            rows_with_id[row["id"].casefold()].append(row)
    if not rows_with_id:
        raise InputError(f"{name}: the column “answer” is empty.")

    new_replies = []
    for section in progress.track(list(judge.sections.order_by("position")), "Checking answers"):
        questions = SectionQuestions(judge, section)
        replies: FieldValues = {}
        for ask in questions.asks:
            for field in ask.fields:
                for row in rows_with_id.pop(_id_of(section, field), ()):
                    earlier = replies.get(field.name, questions.replies.get(field.name))
                    replies[field.name] = _read_answer(row, field, earlier, name)
        new_replies.append((questions, replies))
    if rows_with_id:
        row = next(iter(rows_with_id.values()))[0]
        raise InputError(f"{name}, line {row.line}: “{row['id']:.60}” is not the id of one of this judge’s questions.")

    for questions, replies in progress.track(new_replies, "Storing answers"):
        questions.store(replies)
    return table.notes


def _read_answer(row: Row, field: QuestionField, earlier: str | None, name: str) -> str:
    question = field.question
    value = read_choices(question, row["answer"].split(SEPARATOR))
    if value is None and row["answer"].casefold() == NO_ANSWER_WORDS:
        value = NO_ANSWER
    if value is None:
        how_many = f"one or more, joined by “{SEPARATOR}”, of" if question.kind == "multiple" else "one of"
        raise InputError(
            f"{name}, line {row.line}: “{row['answer']:.60}” does not answer “{question.text}” "
            f"Give {how_many}: {', '.join(question.values)}."
        )
    if earlier is not None and earlier != value:
        raise InputError(
            f"{name}, line {row.line}: this question already has the answer “{earlier or NO_ANSWER_WORDS}”. "
            "Answers are never changed. For other answers, add another judge."
        )
    return value


def _question_rows(judge: Judge) -> Iterator[list[str]]:
    for section in judge.sections.order_by("position").iterator():
        for ask in SectionQuestions(judge, section).asks:
            for field in ask.fields:
                yield _question_row(section, ask.pictures, field)


def _question_row(section: JudgeSection, pictures: list[Shown], field: QuestionField) -> list[str]:
    question = field.question
    choices = [f"{choice.value} {meaning_of(choice)}".rstrip() for choice in question.choices]
    return [
        _id_of(section, field),
        _text_path(section),
        SEPARATOR.join(str(shown.subsection) for shown in pictures),
        SEPARATOR.join(_picture_path(shown.image) for shown in pictures),
        question.text,
        "several" if question.kind == "multiple" else "one",
        SEPARATOR.join(choices),
        "",
    ]


def _id_of(section: JudgeSection, field: QuestionField) -> str:
    """It names the judge, since another judge's sheet has other sections at these positions."""
    return f"j{section.judge_id}-s{section.position + 1}-{field.name}"


def _text_path(section: JudgeSection) -> str:
    return f"sections/{section.position + 1}.txt"


def _picture_path(image: Image) -> str:
    return f"pictures/{image.sha256[:16]}.{image.extension}"


def _text_lines(section: JudgeSection) -> Iterator[str]:
    yield f"{section.title}\n"
    for number, subsection in enumerate(section.subsections, 1):
        yield f"\nSubsection {number}: {subsection['title']}\n\n{subsection['text']}\n"

"""One page of work: what it shows, what it asks, and how a form's answers are read.

Fields are named by a picture's place on the page, never by an id, which could tell systems apart.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from django.urls import reverse

from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture, Passage
from annotation.models.participants import Task
from annotation.rating import allocation, quality
from annotation.rating.orders import order_of_systems
from annotation.tasks.questions import FLAG, HIGHLIGHT, Choice, Question, parse_questions
from annotation.tasks.spans import Span, snap
from enrich_site.errors import InputError

Posted = Mapping[str, Sequence[str]]
Values = dict[str, str]

SPANS = "spans"  # a field such as "4-9,16-33"
HIGHLIGHT_FIELD = f"0.{HIGHLIGHT}"
CHECK = "check"
MAX_SPANS = 500
REPORT = Question(
    FLAG,
    "Is something wrong with this picture?",
    choices=(
        Choice("", "Nothing"),
        Choice("broken", "It is broken or does not load"),
        Choice("unfit", "It is unfit for students"),
    ),
    required=False,
)


@dataclass(frozen=True)
class Slot:
    """A question as it is asked about one picture, or about none."""

    name: str
    question: Question
    picture: int | None = None


@dataclass
class Sheet:
    kind: str
    passage: Passage
    item_pictures: list[ItemPicture]
    questions: list[Question]
    system: str = ""
    check: Question | None = None
    guess: list[Span] = field(default_factory=list)

    @cached_property
    def slots(self) -> list[Slot]:
        each = [q for q in (*self.questions, REPORT) if q.scope != "page"]
        if self.kind != Campaign.Kind.RATING:  # A pair takes only one pass.
            each = [replace(q, scope="local") if q.scope == "global" else q for q in each]
        slots = [Slot(f"{n}.{q.key}", q, n) for n in range(len(self.item_pictures)) for q in each]
        slots += [Slot(f"page.{q.key}", q) for q in self.questions if q.scope == "page"]
        if self.check:
            slots.append(Slot(CHECK, replace(self.check, scope="page", required=True)))
        return slots

    @cached_property
    def field_names(self) -> list[str]:
        names = [slot.name for slot in self.slots]
        if self.kind == Campaign.Kind.HIGHLIGHTING:
            names.append(SPANS)
        return names

    def read(self, posted: Posted) -> Values:
        """The answers given so far. Refuses what could not have come from the page."""
        values = read_slots(self.slots, posted)
        if self.kind == Campaign.Kind.HIGHLIGHTING:
            self._read_spans(values, ",".join(posted.get(SPANS, ())))
        return values

    def read_complete(self, posted: Posted) -> Values:
        values = self.read(posted)
        require(self.missing(values))
        return values

    def missing(self, values: Values, scope: str | None = None) -> list[Slot]:
        """Nobody has to rate a picture that they cannot see."""
        return [
            slot
            for slot in unanswered(self.slots, values)
            if scope in (None, slot.question.scope) and values.get(f"{slot.picture}.{FLAG}") != "broken"
        ]

    def _read_spans(self, values: Values, written: str) -> None:
        name = HIGHLIGHT_FIELD
        spans = snap(self.passage.text, parse_spans(written))
        if spans and values.get(name) == "nothing":
            raise InputError("Words are marked, so the answer cannot be “Nothing here”.")
        if spans:
            values |= {name: "marked", SPANS: format_spans(spans)}
        elif values.get(name) == "marked":
            del values[name]


def read_slots(slots: Sequence[Slot], posted: Posted) -> Values:
    return {s.name: value for s in slots if (value := s.question.read(posted.get(s.name, ())))}


def unanswered(slots: Sequence[Slot], values: Values) -> list[Slot]:
    return [slot for slot in slots if slot.question.required and slot.name not in values]


def require(missing: Sequence[Slot]) -> None:
    if missing:
        raise InputError(f"This still needs an answer: “{missing[0].question.text}”")


def parse_spans(written: str) -> list[Span]:
    found = [re.fullmatch(r"(\d{1,9})-(\d{1,9})", part) for part in written.split(",", MAX_SPANS - 1) if part]
    if not all(found):
        raise InputError(f"Spans are written as start-end, and a page takes {MAX_SPANS} at most.")
    return [(int(match[1]), int(match[2])) for match in found if match]


def format_spans(spans: Sequence[Sequence[int]]) -> str:
    return ",".join(f"{start}-{end}" for start, end in spans)


def pages_per_task(campaign: Campaign) -> int:
    return len(campaign.systems) or 1


def pages_each(campaign: Campaign) -> int:
    """The most pages that one rater does."""
    return allocation.items_each(campaign) * pages_per_task(campaign)


def system_on(task: Task) -> str:
    campaign = task.participant.campaign
    if not campaign.systems:
        return ""
    seats = campaign.raters_per_item
    return order_of_systems(campaign.system_names, task.item.position, task.seat, seats)[task.position - 1]


def item_pictures_on(task: Task) -> list[ItemPicture]:
    """The pictures of the task's current page, in reading order."""
    order = {part["key"]: n for n, part in enumerate(task.item.passage.subsections)}
    item_pictures = ItemPicture.objects.filter(item=task.item_id, system=system_on(task))
    return sorted(item_pictures, key=lambda e: (order.get(e.subsection, 0), e.position, e.pk))


def sheet_of(task: Task) -> Sheet:
    """The page that the task is at."""
    participant, campaign = task.participant, task.participant.campaign
    check = quality.attention_check(
        participant.pages_done + 1,
        pages_each(campaign),
        len(campaign.attention_checks),
    )
    guess = task.item.guess if campaign.show_guess else None
    return Sheet(
        campaign.kind,
        task.item.passage,
        item_pictures_on(task),
        parse_questions(campaign.questions),
        system_on(task),
        None if check is None else parse_questions([campaign.attention_checks[check]])[0],
        snap(task.item.passage.text, guess) if guess else [],
    )


def picture_paths(task: Task, sheet: Sheet) -> list[str]:
    """A picture is addressed by its place in this person's work, which says nothing of its system or its file."""
    token = task.participant.token
    return [reverse("rating:picture", args=[token, task.pk, task.position, n]) for n in range(len(sheet.item_pictures))]

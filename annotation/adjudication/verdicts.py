"""What a highlighting campaign found for each sentence: the majority, or a researcher's ruling."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models.answers import Answer, Ruling
from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture, Passage
from annotation.models.participants import Task
from annotation.tasks.questions import HIGHLIGHT
from annotation.tasks.spans import TextSpan, Vote, vote
from enrich_site.batches import batches

PAIRS_PER_QUERY = 250


@dataclass(frozen=True)
class Marking:
    """One rater's counted answer."""

    rater: str
    whole_paragraph: bool
    spans: list[TextSpan]


@dataclass(frozen=True)
class SentenceVerdict:
    sentence: int
    start: int
    end: int
    text: str
    vote: Vote
    ruling: bool | None

    @property
    def matches(self) -> bool | None:
        """None is a tie that nobody has settled."""
        return self.vote.matches if self.ruling is None else self.ruling

    @property
    def basis(self) -> str:
        if self.ruling is not None:
            return "ruling"
        if self.matches is None:
            return "tie"
        return "majority"


@dataclass(frozen=True)
class AnsweredPair:
    picture: ItemPicture
    markings: list[Marking]
    verdicts: list[SentenceVerdict]
    complete: bool  # no more answers are expected

    @property
    def item(self) -> Item:
        return self.picture.item

    @property
    def ties(self) -> int:
        return sum(verdict.matches is None for verdict in self.verdicts)

    @property
    def splits(self) -> int:
        return sum(not verdict.vote.unanimous for verdict in self.verdicts)

    @property
    def matched(self) -> int:
        return sum(bool(verdict.matches) for verdict in self.verdicts)


def answered_pairs(campaign: Campaign, items: QuerySet[Item] | None = None) -> Iterator[AnsweredPair]:
    """The pairs among `items` that have a counted answer, in order and in flat memory."""
    if items is None:
        items = campaign.items.all()
    answered = items.filter(Exists(_finished_tasks().filter(item=OuterRef("pk"))))
    item_ids = answered.order_by("position").values_list("pk", flat=True).iterator()
    for chunk in batches(item_ids, PAIRS_PER_QUERY):
        yield from _read_pairs(campaign, chunk)


def _finished_tasks() -> QuerySet[Task]:
    return Task.objects.filter(holds_place=True, finished=True)


def _read_pairs(campaign: Campaign, item_ids: list[int]) -> Iterator[AnsweredPair]:
    markings = _markings(item_ids)
    rulings = _standing_rulings(item_ids)
    # Not the markings: someone who reports the picture as broken fills a place without one.
    filled_places = Counter(_finished_tasks().filter(item__in=item_ids).values_list("item", flat=True))
    is_closed = campaign.state == Campaign.State.CLOSED

    pictures = ItemPicture.objects.filter(item__in=item_ids).select_related("item__passage")
    for picture in pictures.order_by("item__position"):
        item = picture.item
        verdicts = _verdicts(item.passage, markings[item.pk], rulings[item.pk])
        complete = is_closed or filled_places[item.pk] >= campaign.raters_per_item
        yield AnsweredPair(picture, markings[item.pk], verdicts, complete)


def _verdicts(passage: Passage, markings: list[Marking], rulings: dict[int, bool | None]) -> list[SentenceVerdict]:
    votes = vote(passage.text, passage.sentences, [marking.spans for marking in markings])
    verdicts = []
    for index, (start, end) in enumerate(passage.sentences):
        verdicts.append(SentenceVerdict(index, start, end, passage.text[start:end], votes[index], rulings.get(index)))
    return verdicts


def _standing_rulings(item_ids: list[int]) -> dict[int, dict[int, bool | None]]:
    """By the item's id, and then the sentence's index. A later ruling replaces an earlier one."""
    rulings: dict[int, dict[int, bool | None]] = defaultdict(dict)
    log = Ruling.objects.filter(item__in=item_ids).order_by("pk")
    for item_id, sentence, matches in log.values_list("item", "sentence", "matches"):
        rulings[item_id][sentence] = matches
    return rulings


def _markings(item_ids: list[int]) -> dict[int, list[Marking]]:
    """By the item's id, in the order in which they were submitted."""
    answers = Answer.objects.counted().filter(item_picture__item__in=item_ids, question=HIGHLIGHT)
    rows = answers.order_by("pk", "spans__start").values_list(
        "item_picture__item",
        "page__task__participant__pseudonym",
        "page__whole_paragraph",
        "spans__start",
        "spans__end",
    )
    markings: dict[int, list[Marking]] = defaultdict(list)
    for item, rater, whole_paragraph, start, end in rows:
        if not markings[item] or markings[item][-1].rater != rater:
            markings[item].append(Marking(rater, whole_paragraph, []))
        if start is not None:
            markings[item][-1].spans.append((start, end))
    return markings

"""What a highlighting campaign found for each sentence: the majority, or a researcher's ruling."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models.answers import Answer, Ruling
from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture
from annotation.models.participants import Task
from annotation.tasks.questions import HIGHLIGHT
from annotation.tasks.spans import Span, Vote, vote
from enrich_site.batches import batches

PAIRS_PER_QUERY = 250


@dataclass(frozen=True)
class Marking:
    """One rater's counted answer."""

    rater: str
    whole_paragraph: bool
    spans: list[Span]


@dataclass(frozen=True)
class Verdict:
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
        return "ruling" if self.ruling is not None else "tie" if self.matches is None else "majority"


@dataclass(frozen=True)
class Pair:
    item_picture: ItemPicture
    markings: list[Marking]
    verdicts: list[Verdict]
    complete: bool  # no more answers are expected

    @property
    def item(self) -> Item:
        return self.item_picture.item

    @property
    def ties(self) -> int:
        return sum(verdict.matches is None for verdict in self.verdicts)

    @property
    def splits(self) -> int:
        return sum(not verdict.vote.unanimous for verdict in self.verdicts)

    @property
    def matched(self) -> int:
        return sum(bool(verdict.matches) for verdict in self.verdicts)


def pairs_of(campaign: Campaign, items: QuerySet[Item] | None = None) -> Iterator[Pair]:
    """The pairs among `items` that have a counted answer, in order and in flat memory."""
    items = campaign.items.all() if items is None else items
    done = Task.objects.filter(holds_place=True, finished=True)
    answered = items.filter(Exists(done.filter(item=OuterRef("pk"))))
    ids = answered.order_by("position").values_list("pk", flat=True).iterator()
    for chunk in batches(ids, PAIRS_PER_QUERY):
        markings = _markings(chunk)
        # Not the markings: someone who reports the picture as broken fills a place without one.
        filled = Counter(done.filter(item__in=chunk).values_list("item", flat=True))
        log = Ruling.objects.filter(item__in=chunk).order_by("pk").values_list("item", "sentence", "matches")
        rulings = {(item, sentence): matches for item, sentence, matches in log}
        item_pictures = (
            ItemPicture.objects.filter(item__in=chunk).select_related("item__passage").order_by("item__position")
        )
        for item_picture in item_pictures:
            passage, answers = item_picture.item.passage, markings[item_picture.item_id]
            votes = vote(passage.text, passage.sentences, [marking.spans for marking in answers])
            verdicts = [
                Verdict(n, start, end, passage.text[start:end], votes[n], rulings.get((item_picture.item_id, n)))
                for n, (start, end) in enumerate(passage.sentences)
            ]
            complete = (
                filled[item_picture.item_id] >= campaign.raters_per_item or campaign.state == Campaign.State.CLOSED
            )
            yield Pair(item_picture, answers, verdicts, complete)


def _markings(items: list[int]) -> dict[int, list[Marking]]:
    answers = Answer.objects.counted().filter(item_picture__item__in=items, question=HIGHLIGHT)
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

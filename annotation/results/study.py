"""A campaign's answers, pooled and filtered as the reader asked."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar
from urllib.parse import urlencode

import numpy as np
from django.core.cache import cache
from django.db.models import QuerySet

from annotation.models.campaigns import Campaign
from annotation.rating.allocation import release_expired
from annotation.results.progress import STILL_COLLECTING, share_done
from annotation.results.ratings import RatedSection, Ratings, load_ratings
from annotation.results.selection import FILTERS, FOCUS, LEAVE_OUT, choose
from annotation.stats.comparison import Comparison, compare
from annotation.stats.pages import Codes, Floats, Mask, Pages, group_means, renumber
from annotation.stats.sequential import Looks
from annotation.tasks.questions import SEPARATOR, Question, parse_questions
from enrich_site import __version__
from retrieval.books.queries import current_books

T = TypeVar("T")
IMAGE_TYPE = "image_type"
UNNAMED = "(none)"  # the group, subject or book of those that have none


@dataclass(frozen=True)
class Answers:
    """The kept answers to one question. `rows` are their places among all of the study's."""

    rows: Codes
    page: Codes
    item_picture: Codes
    chosen: Mask  # (answers, the question's choices)
    score: Floats  # NaN where the answer has none

    def __getitem__(self, keep: Mask) -> "Answers":
        return Answers(**{name: column[keep] for name, column in vars(self).items()})

    def scored(self) -> "Answers":
        return self[~np.isnan(self.score)]


class Study:
    """`query` maps the names of `selection` to their values. `visible` holds the campaigns that may be pooled."""

    def __init__(self, campaign: Campaign, query: Mapping[str, Sequence[str]], visible: QuerySet[Campaign]) -> None:
        release_expired()  # Or the first pages of an abandoned task would still count.
        campaign.refresh_from_db(fields=["revision"])
        self.campaign = campaign
        self.questions = _closed_questions(campaign)
        self.poolable = _poolable_campaigns(campaign, self.questions, visible)
        pool = choose("campaign with the same questions", query.get("pool", ()), self.poolable, "pool")
        self.campaigns = [campaign] + [self.poolable[slug] for slug in pool]
        self.interim = any(each.state in STILL_COLLECTING for each in self.campaigns)

        subjects = dict(current_books().exclude(subject="").values_list("slug", "subject"))
        self.version = (subjects, [_version_of(each) for each in self.campaigns])
        keys = [question.key for question in self.questions]
        self.ratings: Ratings = self._remember("ratings", lambda: load_ratings(self.campaigns, keys, subjects))

        self.filters = self._chosen_filters(query)
        self.focus = {name: query[name][-1] for name in FOCUS if query.get(name)}
        self.query = urlencode(self.filters, doseq=True)

    def _chosen_filters(self, query: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        filters = {}
        for name, options in self.options.items():
            chosen = choose(FILTERS[name].title.lower(), query.get(name, ()), options, name)
            if chosen:
                filters[name] = chosen
        return filters

    def cached(self, name: str, compute: Callable[[], T]) -> T:
        """Compute something of this selection once, until the data changes."""
        return self._remember(f"{name}?{self.query}", compute)

    def _remember(self, name: str, compute: Callable[[], T]) -> T:
        # The version is in the value, so that an open campaign replaces its entries instead of piling them up.
        campaign_ids = [campaign.pk for campaign in self.campaigns]
        key = hashlib.sha256(repr((name, campaign_ids)).encode()).hexdigest()
        version, value = cache.get(key, default=(None, None))
        if version != self.version:
            value = compute()
            cache.set(key, (self.version, value), timeout=None)
        return value

    def question(self, key: str) -> Question | None:
        return next((question for question in self.questions if question.key == key), None)

    @cached_property
    def scored_questions(self) -> list[Question]:
        return [question for question in self.questions if question.scored]

    @cached_property
    def primary_systems(self) -> list[str]:
        """Those of the primary comparison, as they are named here."""
        return [self.ratings.own_systems[name] for name in self.campaign.primary_comparison.get("systems", ())]

    @cached_property
    def image_types(self) -> list[str]:
        question = self.question(IMAGE_TYPE)
        return [choice.value for choice in question.choices] if question else []

    @cached_property
    def options(self) -> dict[str, dict[str, str]]:
        """For each filter, its values and their labels."""
        raters = (self.ratings.participants[code] for code in np.unique(self.ratings.pages["participant"]))
        return {
            "pool": {slug: other.name for slug, other in self.poolable.items()},
            "subject": _filter_options(section.subject for section in self.ratings.sections),
            "book": _filter_options(section.book for section in self.ratings.sections),
            "image_type": {value: value for value in self.image_types},
            "group": _filter_options(rater.group for rater in raters),
            "leave_out": LEAVE_OUT,
        }

    def passes(self, name: str, value: str) -> bool:
        """Whether the filter of this name keeps this value."""
        return name not in self.filters or (value or UNNAMED) in self.filters[name]

    def keeps_section(self, section: RatedSection) -> bool:
        return self.passes("subject", section.subject) and self.passes("book", section.book)

    def keeps_item(self, item: int) -> bool:
        return self.keeps_section(self.ratings.sections[self.ratings.section_of[item]])

    @cached_property
    def kept(self) -> Mask:
        """Which answers pass the filters."""
        return self.kept_leaving_out(self.filters.get("leave_out", []))

    def kept_leaving_out(self, left_out: Sequence[str]) -> Mask:
        """Which answers pass, with these values in place of the filter `leave_out`."""
        ratings = self.ratings
        sections = np.array([self.keeps_section(section) for section in ratings.sections], bool)
        raters = np.array([self.passes("group", rater.group) for rater in ratings.participants], bool)
        if "flagged" in left_out:
            raters &= np.array([not rater.flagged for rater in ratings.participants], bool)
        pages = sections[ratings.pages["section"]] & raters[ratings.pages["participant"]]
        if "repeated" in left_out:
            pages &= ratings.pages["repeated"] == 0
        kept = pages[ratings.answers["page"]]
        if "image_type" in self.filters:
            wanted_types = np.isin(self.image_types, self.filters["image_type"])
            kept &= self.types[:, wanted_types].any(axis=1)
        return kept

    @cached_property
    def types(self) -> Mask:
        """(answers, image types): the types that each answer's rater gave its picture on the same page."""
        answers = self.ratings.answers
        # A showing is one picture on one page. Its answers to all questions share a code.
        showing = renumber(answers["page"] * (answers["item_picture"].max(initial=0) + 1) + answers["item_picture"])
        types_of_showing = np.zeros((showing.max(initial=-1) + 1, len(self.image_types)), bool)
        question = self.question(IMAGE_TYPE)
        if question:
            given = self._answers(question, among=np.ones(len(showing), bool))
            types_of_showing[showing[given.rows]] = given.chosen
        return types_of_showing[showing]

    def answers(self, question: Question) -> Answers:
        """The answers to this question that pass the filters."""
        return self._answers(question, among=self.kept)

    def _answers(self, question: Question, among: Mask) -> Answers:
        # There are few different labels, so each is read once.
        labels = self.ratings.labels
        chosen = np.zeros((len(labels), len(question.choices)), bool)
        scores = np.full(len(labels), np.nan)
        for code, (key, value) in enumerate(labels):
            if key == question.key:
                chosen[code] = [choice.value in value.split(SEPARATOR) for choice in question.choices]
                scores[code] = question.score(value)

        answers = self.ratings.answers
        own_labels = np.flatnonzero(chosen.any(axis=1))
        answers_the_question = np.isin(answers["label"], own_labels, kind="table")
        rows = np.flatnonzero(among & answers_the_question)
        label = answers["label"][rows]
        return Answers(rows, answers["page"][rows], answers["item_picture"][rows], chosen[label], scores[label])

    def column(self, name: str, answers: Answers) -> Codes:
        """A column of the pages, spread over these answers."""
        return self.ratings.pages[name][answers.page]

    def page_means(self, answers: Answers) -> Pages:
        """The mean score of each page that has a score among these answers."""
        scored = answers.scored()
        columns = self.ratings.pages
        means = group_means(scored.page, scored.score, len(columns["id"]))
        pages = Pages(means, columns["system"], columns["section"], columns["rater"], columns["position"])
        return pages[~np.isnan(means)]

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """For each scored question, by its key."""
        return self.cached("comparisons", self._compare_systems)

    def _compare_systems(self) -> dict[str, Comparison]:
        comparisons = {}
        for question in self.scored_questions:
            pages = self.page_means(self.answers(question))
            comparisons[question.key] = compare(pages, self.looks(question))
        return comparisons

    @cached_property
    def progress(self) -> float | None:
        """The share of the planned work that is done. None where the plain test applies, as for an import."""
        return self.cached("progress", lambda: share_done(self.campaigns, self.keeps_item))

    @property
    def ended_early(self) -> bool:
        """Whether it was closed with some of the planned work undone."""
        return self.progress is not None and self.progress < 1 and not self.interim

    def looks(self, question: Question) -> Looks | None:
        """What the test by section needs to stay valid however often it is looked at."""
        if self.progress is None:
            return None
        scores = [choice.score for choice in question.choices if choice.score is not None]
        return Looks(self.progress, widest_gap=max(scores) - min(scores))

    @cached_property
    def pages(self) -> dict[str, Codes]:
        """The columns of the pages that have a kept answer."""
        kept = np.bincount(self.ratings.answers["page"][self.kept], minlength=len(self.ratings.pages["id"])) > 0
        return {name: column[kept] for name, column in self.ratings.pages.items()}

    @cached_property
    def uneven(self) -> bool:
        """Whether some system is missing from a section where others were rated."""
        cells = np.unique(self.pages["section"] * len(self.ratings.systems) + self.pages["system"])
        return len(cells) < self.size["sections"] * self.size["systems"]

    @cached_property
    def copied_pages(self) -> int:
        """How many kept pages are in more than one of the pooled imports."""
        return len(self.ratings.copied.intersection(self.pages["id"].tolist()))

    @cached_property
    def size(self) -> dict[str, int]:
        """How much passes the filters."""
        return {
            "sections": len(np.unique(self.pages["section"])),
            "raters": len(np.unique(self.pages["rater"])),
            "systems": len(np.unique(self.pages["system"])),
            "items": len(np.unique(self.pages["item"])),
            "pages": len(self.pages["id"]),
            "answers": int(self.kept.sum()),
        }

    @cached_property
    def signature(self) -> str:
        """Names the answers behind a result. The same answers give the same signature on any machine."""
        filters = ",".join(f"{name}={'+'.join(values)}" for name, values in self.filters.items())
        parts = {
            "enrich": __version__,
            "data": self._data_hash()[:12],
            "answers": self.size["answers"],
            "filters": filters or "none",
            "status": "interim" if self.interim else "final",
        }
        return "|".join(f"{name}:{value}" for name, value in parts.items())

    def _data_hash(self) -> str:
        """Papers quote it, so the bytes that go into it must never change."""
        ratings = self.ratings
        sections = ", ".join(
            f"Section(book={book!r}, key={key!r}, subject={subject!r})" for book, key, subject in ratings.sections
        )
        digest = hashlib.sha256(f"({ratings.systems!r}, [{sections}], {ratings.labels!r})".encode())
        for name in ("system", "section", "rater", "position"):
            digest.update(self.pages[name].astype("<i4").tobytes())
        digest.update(ratings.answers["label"][self.kept].astype("<i4").tobytes())
        return digest.hexdigest()


def _closed_questions(campaign: Campaign) -> list[Question]:
    return [question for question in parse_questions(campaign.questions) if question.choices]


def _poolable_campaigns(
    campaign: Campaign, questions: list[Question], visible: QuerySet[Campaign]
) -> dict[str, Campaign]:
    """The other launched campaigns of its kind whose questions have the same scales, by slug."""
    others = visible.filter(kind=campaign.kind).exclude(pk=campaign.pk).exclude(state=Campaign.State.DRAFT)
    scales = _scales(questions)
    return {other.slug: other for other in others if _scales(_closed_questions(other)) == scales}


def _scales(questions: list[Question]) -> dict[str, object]:
    """What must be equal for answers to be pooled. The wording may differ."""
    scales: dict[str, object] = {}
    for question in questions:
        scores = {choice.value: choice.score for choice in question.choices}
        scales[question.key] = (question.scope, question.kind, scores)
    return scales


def _version_of(campaign: Campaign) -> tuple[object, ...]:
    """Everything about a campaign that cached results depend on."""
    return campaign.data_version(), campaign.state, campaign.name, campaign.questions, campaign.systems


def _filter_options(values: Iterable[str]) -> dict[str, str]:
    """Each different value as its own label; none if all are empty."""
    found = set(values)
    if not any(found):
        return {}
    names = [value or UNNAMED for value in sorted(found)]
    return {name: name for name in names}

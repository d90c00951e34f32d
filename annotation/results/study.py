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
from annotation.rating.questions import SEPARATOR, Question, parse_questions
from annotation.results.ratings import Ratings, Section, load_ratings
from annotation.results.selection import FILTERS, FOCUS, LEAVE_OUT, UnknownChoice
from annotation.stats.comparison import Comparison, compare
from annotation.stats.pages import Codes, Floats, Mask, Pages, group_means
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
    chosen: Mask  # an answer by the question's choices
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
        self.poolable = {
            other.slug: other
            for other in visible.filter(kind=campaign.kind).exclude(pk=campaign.pk).exclude(state="draft")
            if _scales(_closed_questions(other)) == _scales(self.questions)
        }
        pool = choose("campaign with the same questions", query.get("pool", ()), self.poolable, "pool")
        self.campaigns = [campaign, *(self.poolable[slug] for slug in pool)]
        self.interim = any(c.state in (Campaign.State.OPEN, Campaign.State.PAUSED) for c in self.campaigns)
        subjects = dict(current_books().exclude(subject="").values_list("slug", "subject"))
        self.version = subjects, [(c.data_version(), c.state, c.name, c.questions, c.systems) for c in self.campaigns]
        self.ratings: Ratings = self._remember(
            "ratings", lambda: load_ratings(self.campaigns, [question.key for question in self.questions], subjects)
        )
        self.filters: dict[str, list[str]] = {}
        for name, options in self.options.items():
            chosen = choose(FILTERS[name].title.lower(), query.get(name, ()), options, name)
            if chosen:
                self.filters[name] = chosen
        self.focus = {name: query[name][-1] for name in FOCUS if query.get(name)}
        self.query = urlencode(self.filters, doseq=True)

    def cached(self, name: str, compute: Callable[[], T]) -> T:
        """Compute something of this selection once, until the data changes."""
        return self._remember(f"{name}?{self.query}", compute)

    def _remember(self, name: str, compute: Callable[[], T]) -> T:
        # The version is in the value, so that an open campaign replaces its entries instead of piling them up.
        key = hashlib.sha256(repr((name, [c.pk for c in self.campaigns])).encode()).hexdigest()
        stored = cache.get(key)
        if stored is None or stored[0] != self.version:
            stored = self.version, compute()
            cache.set(key, stored, timeout=None)
        return stored[1]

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

        def listed(values: Iterable[str]) -> dict[str, str]:
            found = set(values)
            return {value or UNNAMED: value or UNNAMED for value in sorted(found)} if any(found) else {}

        raters = (self.ratings.participants[code] for code in np.unique(self.ratings.pages["participant"]))
        return {
            "pool": {slug: other.name for slug, other in self.poolable.items()},
            "subject": listed(section.subject for section in self.ratings.sections),
            "book": listed(section.book for section in self.ratings.sections),
            "image_type": {value: value for value in self.image_types},
            "group": listed(rater.group for rater in raters),
            "leave_out": LEAVE_OUT,
        }

    def passes(self, name: str, value: str) -> bool:
        """Whether the filter of this name keeps this value."""
        return name not in self.filters or (value or UNNAMED) in self.filters[name]

    def keeps_section(self, section: Section) -> bool:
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
        if types := self.filters.get("image_type"):
            kept &= self.types[:, np.isin(self.image_types, types)].any(axis=1)
        return kept

    @cached_property
    def types(self) -> Mask:
        """For every answer, the types that its rater gave its picture on the same page."""
        answers = self.ratings.answers
        view = answers["page"] * (answers["item_picture"].max(initial=0) + 1) + answers["item_picture"]
        views, view = np.unique(view, return_inverse=True)
        types = np.zeros((len(views), len(self.image_types)), bool)
        if question := self.question(IMAGE_TYPE):
            given = self._answers(question, np.ones(len(view), bool))
            types[view[given.rows]] = given.chosen
        return types[view]

    def answers(self, question: Question) -> Answers:
        return self._answers(question, self.kept)

    def _answers(self, question: Question, among: Mask) -> Answers:
        labels, answers = self.ratings.labels, self.ratings.answers
        chosen, scores = np.zeros((len(labels), len(question.choices)), bool), np.full(len(labels), np.nan)
        for code, (key, value) in enumerate(labels):
            if key == question.key:
                chosen[code] = [choice.value in value.split(SEPARATOR) for choice in question.choices]
                scores[code] = question.score(value)
        rows = np.flatnonzero(among & np.isin(answers["label"], np.flatnonzero(chosen.any(axis=1)), kind="table"))
        label = answers["label"][rows]
        return Answers(rows, answers["page"][rows], answers["item_picture"][rows], chosen[label], scores[label])

    def column(self, name: str, answers: Answers) -> Codes:
        """A column of the pages, spread over these answers."""
        return self.ratings.pages[name][answers.page]

    def page_means(self, answers: Answers) -> Pages:
        scored, pages = answers.scored(), self.ratings.pages
        means = group_means(scored.page, scored.score, len(pages["id"]))
        return Pages(means, pages["system"], pages["section"], pages["rater"], pages["position"])[~np.isnan(means)]

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        return self.cached(
            "comparisons", lambda: {q.key: compare(self.page_means(self.answers(q))) for q in self.scored_questions}
        )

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
        distinct = {f"{name}s": len(np.unique(self.pages[name])) for name in ("section", "rater", "system", "item")}
        return {**distinct, "pages": len(self.pages["id"]), "answers": int(self.kept.sum())}

    @cached_property
    def signature(self) -> str:
        """Names the answers behind a result. The same answers give the same signature on any machine."""
        ratings = self.ratings
        digest = hashlib.sha256(repr((ratings.systems, ratings.sections, ratings.labels)).encode())
        for name in "system", "section", "rater", "position":
            digest.update(self.pages[name].astype("<i4").tobytes())
        digest.update(ratings.answers["label"][self.kept].astype("<i4").tobytes())
        parts = {
            "enrich": __version__,
            "data": digest.hexdigest()[:12],
            "answers": self.size["answers"],
            "filters": ",".join(f"{name}={'+'.join(values)}" for name, values in self.filters.items()) or "none",
            "status": "interim" if self.interim else "final",
        }
        return "|".join(f"{name}:{value}" for name, value in parts.items())


def choose(what: str, wanted: Iterable[str], options: Iterable[str], parameter: str = "") -> list[str]:
    """The options that were asked for, in any letter case. `parameter` names them in a query, if `what` does not."""
    known = {option: option.strip().casefold() for option in options}
    asked = {value: value.strip().casefold() for value in wanted if value.strip()}
    if unknown := [value for value, folded in asked.items() if folded not in known.values()]:
        hint = f"Choose from: {', '.join(list(known)[:40])}." if known else "These results have none."
        raise UnknownChoice(what, unknown, hint, parameter or what)
    return [option for option, folded in known.items() if folded in asked.values()]


def _closed_questions(campaign: Campaign) -> list[Question]:
    return [question for question in parse_questions(campaign.questions) if question.choices]


def _scales(questions: list[Question]) -> dict[str, object]:
    """What must be equal for answers to be pooled. The wording may differ."""
    return {q.key: (q.scope, q.kind, {choice.value: choice.score for choice in q.choices}) for q in questions}

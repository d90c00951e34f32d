"""What the next press of *Find pictures* will search for, and how long that takes. It needs no model."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Sum
from django.db.models.functions import Length

from assignment.finding.searches import COMMONS, WIKIPEDIA, Search, searches_for
from assignment.models.curation import Curation
from enrich_site.progress import time_left
from retrieval.models.books import Subsection
from retrieval.picture_sources.plan import wiki_language

MOST_SEARCHES_AT_A_PRESS = 500
# Wikimedia's rate limits set these.
SECONDS_PER_SEARCH = {WIKIPEDIA: 1.6, COMMONS: 0.5}
SLOWER_IN_TWO_LANGUAGES = 2
SECONDS_FOR_THUMBNAILS = 1.2  # of one subsection


@dataclass(frozen=True)
class OpenSubsection:
    subsection: Subsection
    searches: list[Search]  # those that have not been made
    was_begun: bool  # Others have, so a source has failed or the concepts have changed.


class FindingPlan:
    def __init__(self, curation: Curation) -> None:
        self.curation = curation
        self.book = curation.book
        self.language = wiki_language(self.book)

    @cached_property
    def all_open(self) -> list[OpenSubsection]:
        """In reading order."""
        finished: dict[str, set[Search]] = defaultdict(set)
        for key, source, words in self.curation.finished_searches.values_list("subsection", "source", "words"):
            finished[key].add(Search(source, words))
        subsections = Subsection.objects.filter(section__book=self.book).select_related("section")
        subsections = subsections.annotate(characters=Sum(Length("paragraphs__text")))
        all_open = []
        for subsection in subsections.filter(characters__gt=0).order_by("section__position", "position"):
            wanted = searches_for(subsection, subsection.characters, self.book.language)
            searches = [search for search in wanted if search not in finished[subsection.key]]
            if searches:
                all_open.append(OpenSubsection(subsection, searches, was_begun=bool(finished[subsection.key])))
        return all_open

    @cached_property
    def next_open(self) -> list[OpenSubsection]:
        """Those that one press takes: all of a short book, and the next chapters of a long one."""
        if _count_that_fits(self.all_open) == len(self.all_open):
            return self.all_open
        # Or a source that stays down would keep every press in the first chapter.
        waiting = [each for each in self.all_open if not each.was_begun] or self.all_open
        return _ending_with_a_whole_part(waiting, _count_that_fits(waiting))

    @property
    def is_partial(self) -> bool:
        return len(self.next_open) < len(self.all_open)

    @property
    def words(self) -> list[str]:
        """All that the press may send. Those of a text that turns out to need no picture are not sent."""
        words = []
        for each in self.next_open:
            words += [search.words for search in each.searches]
        return list(dict.fromkeys(words))

    @property
    def extent(self) -> str:
        """The chapters or sections that the press takes, for a sentence."""
        first = self.next_open[0].subsection.section
        last = self.next_open[-1].subsection.section
        names = dict.fromkeys([first.chapter or str(first), last.chapter or str(last)])
        return " to ".join(f"“{name}”" for name in names)

    @property
    def seconds(self) -> int:
        return self.seconds_for(self.next_open)

    @property
    def time(self) -> str:
        return time_left(self.seconds).removesuffix(" left")

    @property
    def time_for_all(self) -> str:
        return time_left(self.seconds_for(self.all_open)).removesuffix(" left")

    def seconds_for(self, subsections: list[OpenSubsection]) -> int:
        searching = 0.0
        for each in subsections:
            searching += sum(SECONDS_PER_SEARCH[search.source] for search in each.searches)
        if self.language != "en":
            searching *= SLOWER_IN_TWO_LANGUAGES
        return round(searching + SECONDS_FOR_THUMBNAILS * len(subsections))


def _count_that_fits(subsections: list[OpenSubsection]) -> int:
    searches = 0
    for count, each in enumerate(subsections):
        searches += len(each.searches)
        if searches > MOST_SEARCHES_AT_A_PRESS:
            return count
    return len(subsections)


def _ending_with_a_whole_part(subsections: list[OpenSubsection], most: int) -> list[OpenSubsection]:
    """At most so many of the first: whole chapters if one fits, or else whole sections if one does."""
    if most == len(subsections):
        return subsections
    fitting = subsections[:most]
    cut_section = subsections[most].subsection.section
    chapters = [each for each in fitting if each.subsection.section.chapter != cut_section.chapter]
    sections = [each for each in fitting if each.subsection.section != cut_section]
    return chapters or sections or fitting

"""Searching the web for a few subsections, and fetching thumbnails of the pictures whose captions fit best."""

from collections.abc import Sequence
from functools import cached_property

from assignment.curation import log
from assignment.finding.head_start import texts_for_image_encoder
from assignment.finding.notices import Notices
from assignment.finding.plan import OpenSubsection
from assignment.finding.searches import Search
from assignment.finding.web_collection import existing_web_collection, web_collection
from assignment.models.curation import Curation
from assignment.models.finding import FinishedSearch
from enrich_site.progress import Part, Progress
from retrieval.encoders.arrays import top
from retrieval.encoders.meanwhile import embedding_meanwhile
from retrieval.encoders.registry import find_encoder, sentence_encoder_for
from retrieval.models.books import Subsection
from retrieval.models.images import Collection, Entry
from retrieval.picture_sources.base import Candidate
from retrieval.picture_sources.taking import take_thumbnails
from retrieval.picture_sources.web import SUGGESTING, Found, WebPictures
from retrieval.ranking.by_captions import caption_scores
from retrieval.ranking.teaching import RULED_OUT, teaching_chances
from retrieval.wikimedia.fetch import UnreachableError

RESULTS_PER_SEARCH = 20
FEWEST_THUMBNAILS = 4  # for a subsection; a longer one gets more
MOST_THUMBNAILS = 10
CHARACTERS_PER_THUMBNAIL = 600
MOST_SUBSECTIONS_IN_ADVANCE = 8
LONGEST_CAPTION = 500  # characters that are read of a description


class Fetching:
    """One job's requests."""

    def __init__(
        self, curation: Curation, web: WebPictures, notices: Notices, user_id: int | None, progress: Progress
    ) -> None:
        self.curation = curation
        self.web = web
        self.user_id = user_id
        self.progress = progress
        self.notices = notices
        self._failed_sources: set[str] = set()
        self._found: dict[Search, Found] = {}

    @cached_property
    def collection(self) -> Collection:
        return web_collection(self.curation.book, self.user_id)

    @property
    def is_cut_off(self) -> bool:
        """Whether every source has failed, and none has ever answered."""
        return self._failed_sources >= set(SUGGESTING) and not self._found

    def fetch_for(
        self, wanted: Sequence[OpenSubsection], later: Sequence[OpenSubsection], scored_next: Sequence[Subsection]
    ) -> None:
        """Bring pictures into the bank for those that call for one, and note the searches that are finished.

        While the searches wait, the image encoder reads the subsections in `scored_next`.
        If that takes longer than they do, the searches for `later` are made in advance.
        """
        teaching = self._teaching(wanted)
        in_advance = self._searches_in_advance(later)
        candidates: dict[str, Candidate] = {}
        finished = []
        to_read = texts_for_image_encoder(scored_next) if teaching or in_advance else []  # Or nothing is waited for.
        with embedding_meanwhile(find_encoder(), to_read) as has_read:
            for each in wanted:
                for search in each.searches:
                    found = self._search(search) if each.subsection in teaching else Found()
                    for candidate in found.candidates:
                        _keep_better(candidates, candidate)
                    if not found.problems:
                        key = each.subsection.key
                        finished.append(FinishedSearch(curation=self.curation, subsection=key, **search._asdict()))
                self.progress.advance()
            while in_advance and not has_read():
                self._search(in_advance.pop(0))

        if self._fetch_thumbnails(self._best(teaching, list(candidates.values()))):
            collection = existing_web_collection(self.curation.book)
            for row in finished:
                row.collection = collection
            FinishedSearch.objects.bulk_create(finished)

    def _teaching(self, wanted: Sequence[OpenSubsection]) -> list[Subsection]:
        """Those that call for a picture, with their paragraphs."""
        subsections = Subsection.objects.select_related("section__book").prefetch_related("paragraphs")
        with_text = subsections.in_bulk([each.subsection.pk for each in wanted])
        texts = [with_text[each.subsection.pk] for each in wanted]
        encoder = sentence_encoder_for([self.curation.book.language])
        chances = teaching_chances(texts, encoder, Part(self.progress))
        return [text for text, chance in zip(texts, chances, strict=True) if chance >= RULED_OUT]

    def _searches_in_advance(self, later: Sequence[OpenSubsection]) -> list[Search]:
        nearest = later[:MOST_SUBSECTIONS_IN_ADVANCE]
        teaching = self._teaching(nearest)
        searches = []
        for each in nearest:
            if each.subsection in teaching:
                searches += each.searches
        return searches

    def _search(self, search: Search) -> Found:
        if search in self._found:
            return self._found[search]
        found = self.web.suggest(search.words, RESULTS_PER_SEARCH, [search.source])
        self.progress.changed()
        for problem in found.problems:
            self.notices.add(problem)
        if found.problems:
            self._failed_sources.add(search.source)
        else:
            self._found[search] = found
        return found

    def _best(self, subsections: list[Subsection], candidates: list[Candidate]) -> list[Candidate]:
        """The best for each subsection, among all that were found for any of them and that the policy allows."""
        allowed = [candidate for candidate in candidates if self._is_allowed(candidate)]
        if not allowed:
            return []
        captions = [_words_of(candidate) for candidate in allowed]
        places: list[int] = []
        all_scores = caption_scores(subsections, captions, Part(self.progress))
        for subsection, scores in zip(subsections, all_scores, strict=True):
            places += top(scores, _thumbnail_count(subsection)).tolist()
        return [allowed[place] for place in dict.fromkeys(places)]

    def _is_allowed(self, candidate: Candidate) -> bool:
        credit = Entry(author=candidate.author, licence=candidate.licence, source=candidate.page_url)
        return not log.objection(credit, self.curation.policy)

    def _fetch_thumbnails(self, candidates: list[Candidate]) -> bool:
        """Fetch those that the bank lacks. Returns False if one may yet come at another try."""
        held = self._held_pages([candidate.page_url for candidate in candidates])
        missing = [candidate for candidate in candidates if candidate.page_url not in held]
        if not missing:
            return True
        outcomes = take_thumbnails(self.web, missing, self.collection, self.progress)
        failures = [outcome for outcome in outcomes if isinstance(outcome, UnreachableError)]
        for failure in failures:
            self.notices.add(str(failure))
        return not failures

    def _held_pages(self, pages: list[str]) -> set[str]:
        """Those of the files' pages that are the source of a picture which this book may choose."""
        entries = Entry.objects.filter(source__in=[page for page in pages if page])
        chosen_collections = self.curation.bank.get("collections")
        if chosen_collections:
            entries = entries.filter(collection__slug__in=chosen_collections)
        return set(entries.values_list("source", flat=True))


def _thumbnail_count(subsection: Subsection) -> int:
    characters = sum(len(paragraph.text) for paragraph in subsection.paragraphs.all())
    return min(FEWEST_THUMBNAILS + characters // CHARACTERS_PER_THUMBNAIL, MOST_THUMBNAILS)


def _keep_better(candidates: dict[str, Candidate], candidate: Candidate) -> None:
    """Of two finds of one file, that from an article has a caption."""
    key = candidate.page_url or candidate.reference
    if key not in candidates or (candidate.caption and not candidates[key].caption):
        candidates[key] = candidate


def _words_of(candidate: Candidate) -> str:
    text = candidate.caption or candidate.description
    return f"{candidate.title}. {text[:LONGEST_CAPTION]}".strip()

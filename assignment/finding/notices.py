"""What a running search tells the book's pages about its sources."""

from assignment.models.curation import Curation
from enrich_site.progress import Progress
from retrieval.picture_sources.gathering import sleep_in_job
from retrieval.wikimedia.policy import ACTION_API

USUAL_WAIT_SECONDS = ACTION_API.rest_after_slow_call  # Enrich makes no longer pause of its own accord.
ASKED_TO_WAIT = "Wikimedia is busy, and has asked Enrich to wait. The search goes on in a moment."


class Notices:
    """`problems` has a sentence for each source that has failed."""

    def __init__(self, curation: Curation, progress: Progress) -> None:
        self.curation = curation
        self.progress = progress
        self.problems: list[str] = []
        self._show([])  # An earlier try of this job may have left some.

    def add(self, problem: str) -> None:
        sentence = problem.removesuffix(".") + "."  # A source's own words may have no full stop.
        if sentence not in self.problems:
            self.problems.append(sentence)
            self._show(self.problems)

    def sleep(self, seconds: float) -> None:
        """Wait for a turn, and say so for as long as a source demands more than the usual."""
        is_throttled = seconds > USUAL_WAIT_SECONDS
        if is_throttled:
            self._show([*self.problems, ASKED_TO_WAIT])
        sleep_in_job(self.progress, seconds)
        if is_throttled:
            self._show(self.problems)

    def _show(self, sentences: list[str]) -> None:
        Curation.objects.filter(pk=self.curation.pk).update(web_notices=sentences)

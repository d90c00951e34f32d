"""Testing a refit on held-out sections, and keeping its weights only if it gains."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from enrich_site.progress import Progress
from retrieval.models.refits import FEWEST_SECTIONS, Refit
from retrieval.refitting.aligner import matched_articles
from retrieval.refitting.held_out import Effect, Judgements, held_out_effect
from retrieval.refitting.ranker import rated_sections


def fit_and_test(refit: Refit, collections: Sequence[str], caption_set: str, progress: Progress) -> None:
    """Store the refit's effect. If its interval lies above zero, store also the weights fitted to all sections."""
    judgements = _judgements(refit, collections, caption_set, progress)
    effect = Effect(sections=len(judgements.sections))
    if len(judgements.sections) >= FEWEST_SECTIONS:
        progress.start("Testing on held-out sections")
        effect = held_out_effect(judgements)
        if effect["low"] > 0:
            refit.weights = judgements.fit(judgements.sections)
            refit.seen = sorted(judgements.marks)
    effect["notes"] = judgements.notes
    refit.effect = effect
    with transaction.atomic():
        Refit.objects.filter(pk=refit.pk).update(effect=refit.effect, weights=refit.weights, seen=refit.seen)
        progress.commit()


def _judgements(refit: Refit, collections: Sequence[str], caption_set: str, progress: Progress) -> Judgements[Any, Any]:
    if refit.ratings:
        return rated_sections(refit.ratings, collections, caption_set, progress)
    assert refit.truth is not None
    return matched_articles(refit.truth, progress)

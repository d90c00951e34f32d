"""Our method without the pixels, for choosing among pictures that have not been downloaded."""

from collections.abc import Sequence

import numpy as np

from enrich_site.progress import SILENT, Progress
from retrieval.models.books import Subsection
from retrieval.ranking.matching import CAPTIONED, WEIGHTS, scores_of, weighted_total
from retrieval.ranking.passages import passages
from retrieval.ranking.writing import writing_channels


def caption_scores(
    subsections: Sequence[Subsection], captions: Sequence[str], progress: Progress = SILENT
) -> np.ndarray:
    """[subsection, caption], in logits: higher is better. The captions may be in any languages."""
    if not subsections or not captions:
        return np.zeros((len(subsections), len(captions)), np.float32)
    queries = [passages(subsection) for subsection in subsections]
    writing = writing_channels(subsections, queries, captions, [""] * len(captions), progress)
    places = np.arange(len(captions))
    cues = writing.words.cues(places)
    cues["meaning"] = writing.meaning.lifts(places)
    weights = {name: WEIGHTS[CAPTIONED][name] for name in cues}
    return scores_of(weighted_total(cues, weights))

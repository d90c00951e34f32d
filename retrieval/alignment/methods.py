"""The aligners by name, and the names of what is measured. Light enough for forms and commands to import.

To add an aligner, write a module in `aligners` and give it a line in `ALIGNERS`.
"""

from enum import Enum, auto
from typing import NamedTuple


class CaptionUse(Enum):
    IGNORED = auto()
    OPTIONAL = auto()
    REQUIRED = auto()


class AlignerEntry(NamedTuple):
    label: str
    path: str  # of its class, which is imported only where it runs: it loads NumPy or torch
    captions: CaptionUse


DEFAULT_METHOD = "enrich"
TEXT_ONLY = "text-only"  # the evaluation's baseline, which forms do not offer
USUAL_METHODS = ["enrich", "clip", "sbert"]  # They need no model but the two configured ones.

ALIGNERS = {
    "enrich": AlignerEntry("Enrich", "retrieval.alignment.aligners.enrich.EnrichAligner", CaptionUse.OPTIONAL),
    "clip": AlignerEntry("CLIP", "retrieval.alignment.aligners.clip.ClipAligner", CaptionUse.IGNORED),
    "sbert": AlignerEntry("SBERT", "retrieval.alignment.aligners.sbert.SbertAligner", CaptionUse.REQUIRED),
    "mcse": AlignerEntry("MCSE", "retrieval.alignment.aligners.mcse.McseAligner", CaptionUse.REQUIRED),
    "vilt": AlignerEntry("ViLT", "retrieval.alignment.aligners.vilt.ViltAligner", CaptionUse.IGNORED),
    TEXT_ONLY: AlignerEntry("Text only", "retrieval.alignment.aligners.text_only.TextOnlyAligner", CaptionUse.IGNORED),
}
LABELS = {name: entry.label for name, entry in ALIGNERS.items()}
METHODS = {name: label for name, label in LABELS.items() if name != TEXT_ONLY}
CAPTION_METHODS = [name for name, entry in ALIGNERS.items() if entry.captions == CaptionUse.REQUIRED]


def aligner_entry(name: str) -> AlignerEntry:
    """Any other name is a refit's, which is our aligner with other weights. It may have been deleted since."""
    if name in ALIGNERS:
        return ALIGNERS[name]
    return ALIGNERS[DEFAULT_METHOD]._replace(label=name)


# The directions of retrieval.
TO_IMAGE = "sentence to image"
TO_SENTENCE = "image to sentence"
VISIBLE = "matched or not"

SIMILARITY = "similarity"  # the measure that is a mean score, where the others are shares

"""The ranking methods. To add one, write a module with a subclass of `base.Scorer`, and list it in `METHODS`.

Scorers import NumPy, and forms must not. So this table names each class by its path, as Django's settings do.
"""

from typing import TYPE_CHECKING, NamedTuple

from django.utils.module_loading import import_string

from enrich_site.errors import InputError

if TYPE_CHECKING:
    from retrieval.ranking.methods.base import Scorer


class RankingMethod(NamedTuple):
    label: str
    scorer_path: str


METHODS = {
    "concepts": RankingMethod("Concepts", "retrieval.ranking.methods.concepts.ConceptsScorer"),
    "clustered-concepts": RankingMethod("Clustered concepts", "retrieval.ranking.methods.clustered.ClusteredScorer"),
    "concatenated-concepts": RankingMethod(
        "Concatenated concepts", "retrieval.ranking.methods.concatenated.ConcatenatedScorer"
    ),
    "phrases": RankingMethod("Phrases", "retrieval.ranking.methods.phrases.PhrasesScorer"),
    "enrich": RankingMethod("Enrich", "retrieval.ranking.methods.enrich.EnrichScorer"),
    "enrich-quick": RankingMethod("Enrich, quick", "retrieval.ranking.methods.enrich_quick.QuickEnrichScorer"),
}

DEFAULT_METHOD = "enrich"
QUICK = "enrich-quick"
BASELINE_METHOD = "phrases"  # the paper's choice, which evaluations compare the others with
DEFAULT_TOP = 10  # pictures per subsection


def method_named(name: str) -> RankingMethod:
    """Refuses an unknown name."""
    if name not in METHODS:
        raise InputError(f"There is no method “{name}”. The methods are: {', '.join(METHODS)}.")
    return METHODS[name]


def method_choices() -> list[tuple[str, str]]:
    """Each method's name and label, for a form."""
    return [(name, method.label) for name, method in METHODS.items()]


def scorer_class(name: str) -> "type[Scorer]":
    """The class that carries out a method. Imports NumPy."""
    return import_string(method_named(name).scorer_path)

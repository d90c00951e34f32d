"""Comparing methods and encoders by where they rank the pictures that a book's authors chose."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.queries import get_book
from retrieval.encoders.registry import encoder_revision, find_encoders
from retrieval.models.books import Book, Figure, Section, Subsection
from retrieval.models.evaluations import Evaluation
from retrieval.models.images import ORIGINAL_CAPTIONS
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import Bank, load_bank
from retrieval.ranking.choosing import chosen_collections, illustrated_sections
from retrieval.ranking.learned import unseen_sections
from retrieval.ranking.methods import BASELINE_METHOD
from retrieval.ranking.metrics import Estimate, estimate, gold_ranks, subsection_metrics
from retrieval.ranking.scoring import rank_subsections

# For each subsection, the value of each metric.
Measures = dict[Subsection, dict[str, float]]


def evaluate_book(
    slug: str,
    methods: Sequence[str],
    encoder_names: Sequence[str] = (),
    sample: int | None = None,
    collections: Sequence[str] = (),
    caption_set: str = ORIGINAL_CAPTIONS,
    progress: Progress = SILENT,
) -> Evaluation:
    """Evaluate on a sample of the book's illustrated sections, and save that. No `collections` means all."""
    book = get_book(slug)
    encoders = find_encoders(encoder_names)
    # All encoders get the same sections, because their results are compared in pairs.
    unseen = unseen_sections(book, encoders)
    chosen = chosen_collections(collections)
    if chosen is not None:
        chosen.append(book.collection)  # The gold pictures must be in the bank.
    bank = load_bank(book, chosen, caption_set, progress)

    evaluation = evaluate(book, sample_of(unseen, sample), bank, methods, encoders, progress)
    evaluation.collections = sorted(set(collections))
    evaluation.sample = sample
    evaluation.trained_on = len(illustrated_sections(book)) - len(unseen)
    with transaction.atomic():
        evaluation.save()
        progress.commit()
    return evaluation


def sample_of(sections: Sequence[Section], size: int | None) -> list[Section]:
    """A sample that is the same every time, in reading order. No size means all."""
    shuffled = list(sections)
    random.Random(0).shuffle(shuffled)
    return sorted(shuffled[:size], key=lambda section: section.position)


def evaluate(
    book: Book,
    sections: Sequence[Section],
    bank: Bank,
    methods: Sequence[str],
    encoders: Sequence[Encoder],
    progress: Progress = SILENT,
) -> Evaluation:
    """Score every method with every encoder, and return the evaluation unsaved.

    The baseline is the first encoder with `BASELINE_METHOD` if that was chosen, and else with the first method.
    """
    results: dict[tuple[str, Encoder], Measures] = {}
    for encoder in encoders:
        for method in methods:
            results[method, encoder] = measure(sections, bank, method, encoder, progress)

    baseline_method = BASELINE_METHOD if BASELINE_METHOD in methods else methods[0]
    baseline = results[baseline_method, encoders[0]]
    rows = []
    for (method, encoder), measures in results.items():
        row: dict[str, Any] = {
            "method": method,
            "encoder": str(encoder),
            "encoder_name": encoder.name,
            "encoder_revision": encoder_revision(encoder),
            "baseline": measures is baseline,
        }
        row.update(summarise(measures, baseline))
        rows.append(row)
    return Evaluation(
        book=book,
        bank=bank.signature,
        sections=len({subsection.section_id for subsection in baseline}),
        subsections=len(baseline),
        rows=rows,
    )


def measure(
    sections: Sequence[Section], bank: Bank, method: str, encoder: Encoder | None = None, progress: Progress = SILENT
) -> Measures:
    """The metrics of each subsection that has a gold picture in the bank."""
    gold = gold_of(sections, bank)
    if not gold:
        raise InputError("These sections have no figure of their own in the bank, so there is nothing to compare with.")
    measures = {}
    for subsection, scores in rank_subsections(sections, bank, method, encoder, progress):
        if subsection.pk in gold:
            ranks = gold_ranks(scores, gold[subsection.pk])
            measures[subsection] = subsection_metrics(ranks)
    return measures


def gold_of(sections: Sequence[Section], bank: Bank) -> dict[int, list[int]]:
    """For each subsection's id, the places in the bank of its figures."""
    figures = Figure.objects.filter(subsection__section__in=sections)
    gold = defaultdict(list)
    for subsection_id, image in figures.values_list("subsection", "entry__image"):
        if image in bank.index:
            gold[subsection_id].append(bank.index[image])
    return dict(gold)


def metric_columns(measures: Measures) -> dict[str, list[float]]:
    """For each metric, its values in the order of the subsections."""
    columns = defaultdict(list)
    for metrics in measures.values():
        for name, value in metrics.items():
            columns[name].append(value)
    return dict(columns)


def summarise(measures: Measures, baseline: Measures) -> dict[str, Estimate]:
    """Each metric's estimate, and as `gain` that of the paired difference in P@1 from the baseline."""
    columns = metric_columns(measures)
    columns["gain"] = [measures[subsection]["p_at_1"] - baseline[subsection]["p_at_1"] for subsection in measures]
    section_ids = [subsection.section_id for subsection in measures]
    return {name: estimate(values, section_ids) for name, values in columns.items()}

"""Comparing methods and encoders by where they rank the pictures that a book's authors chose."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.queries import get_book
from retrieval.encoders.registry import encoder_revision, find_encoder
from retrieval.models.books import Book, Figure, Section, Subsection
from retrieval.models.evaluations import Evaluation
from retrieval.models.images import ORIGINAL_CAPTIONS
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import Bank, load_bank
from retrieval.ranking.choosing import chosen_collections, illustrated_sections
from retrieval.ranking.metrics import estimate, gold_ranks, subsection_metrics
from retrieval.ranking.scoring import rank_subsections
from retrieval.training.learned import unseen_sections

Measures = dict[Subsection, dict[str, float]]


def gold_of(sections: Sequence[Section], bank: Bank) -> dict[int, list[int]]:
    """For each subsection's id, the places in the bank of its figures."""
    gold = defaultdict(list)
    for subsection, image in Figure.objects.filter(subsection__section__in=sections).values_list(
        "subsection", "entry__image"
    ):
        if image in bank.index:
            gold[subsection].append(bank.index[image])
    return dict(gold)


def measure(
    sections: Sequence[Section], bank: Bank, method: str, encoder: Encoder | None = None, progress: Progress = SILENT
) -> Measures:
    """The metrics of each subsection that has a gold picture in the bank."""
    gold = gold_of(sections, bank)
    if not gold:
        raise InputError("These sections have no figure of their own in the bank, so there is nothing to compare with.")
    return {
        subsection: subsection_metrics(gold_ranks(scores, gold[subsection.pk]))
        for subsection, scores in rank_subsections(sections, bank, method, encoder, progress)
        if subsection.pk in gold
    }


def summarise(measures: Measures, baseline: Measures) -> dict[str, Any]:
    """Each metric's `Estimate`, and as `gain` that of the paired difference in P@1 from the baseline."""
    sections = [subsection.section_id for subsection in measures]
    columns = {name: [one[name] for one in measures.values()] for name in next(iter(measures.values()))}
    columns["gain"] = [one["p_at_1"] - baseline[subsection]["p_at_1"] for subsection, one in measures.items()]
    return {name: estimate(values, sections) for name, values in columns.items()}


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

    The baseline is the first encoder with `phrases`, if that was chosen.
    """
    results = {
        (method, encoder): measure(sections, bank, method, encoder, progress)
        for encoder in encoders
        for method in methods
    }
    baseline = ("phrases" if "phrases" in methods else methods[0], encoders[0])
    rows = []
    for (method, encoder), measures in results.items():
        row = {
            "method": method,
            "encoder": str(encoder),
            "encoder_name": encoder.name,
            "encoder_revision": encoder_revision(encoder),
            "baseline": (method, encoder) == baseline,
        }
        rows.append(row | summarise(measures, results[baseline]))
    return Evaluation(
        book=book,
        bank=bank.signature,
        sections=len({subsection.section_id for subsection in results[baseline]}),
        subsections=len(results[baseline]),
        rows=rows,
    )


def evaluate_job(
    progress: Progress,
    slug: str,
    methods: list[str],
    encoders: Sequence[str] = (),
    sample: int | None = None,
    collections: Sequence[str] = (),
    caption_set: str = ORIGINAL_CAPTIONS,
) -> dict[str, Any]:
    book = get_book(slug)
    found = [find_encoder(name) for name in encoders] or [find_encoder()]
    # All encoders get the same sections, because their results are compared in pairs.
    unseen = unseen_sections(book, found)
    chosen = chosen_collections(collections)
    bank = load_bank(book, chosen and [*chosen, book.collection], caption_set, progress)
    evaluation = evaluate(book, sample_of(unseen, sample), bank, methods, found, progress)
    evaluation.collections = sorted(set(collections))
    evaluation.sample = sample
    evaluation.trained_on = len(illustrated_sections(book)) - len(unseen)
    with transaction.atomic():
        evaluation.save()
        progress.commit()
    return {"message": "The evaluation is ready.", "url": evaluation.get_absolute_url(), "evaluation": evaluation.pk}

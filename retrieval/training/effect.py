"""What a training changed, measured on its test books."""

from typing import Any

import numpy as np

from enrich_site.progress import Progress
from retrieval.models.training import Training
from retrieval.models.vectors import Encoder
from retrieval.ranking.bank import NO_CAPTIONS, load_bank
from retrieval.ranking.evaluation import measure, metric_columns
from retrieval.ranking.learned import unseen_sections
from retrieval.ranking.metrics import estimate
from retrieval.training.recipes import RECIPES


def measure_effect(training: Training, checkpoint: Encoder, progress: Progress) -> list[dict[str, Any]]:
    """The rows of `Training.effect`: each metric before and after, and the paired change with its interval.

    Both encoders rank the test books' own figures, by pixels alone, for those books' subsections.
    """
    books = list(training.test_books.all())
    sections = []
    for book in books:
        sections.extend(unseen_sections(book, [training.base]))
    bank = load_bank(None, [book.collection for book in books], NO_CAPTIONS)
    method = RECIPES[training.setting].method
    before = measure(sections, bank, method, training.base, progress)
    after = measure(sections, bank, method, checkpoint, progress)

    section_ids = [subsection.section_id for subsection in before]
    columns_after = metric_columns(after)
    rows = []
    for metric, values_before in metric_columns(before).items():
        values_after = columns_after[metric]
        change = estimate(np.subtract(values_after, values_before), section_ids)
        rows.append(
            {
                "metric": metric,
                "before": np.mean(values_before),
                "after": np.mean(values_after),
                "change": change.mean,
                "low": change.low,
                "high": change.high,
                "sections": len(set(section_ids)),
                "subsections": len(before),
                "pictures": len(bank),
            }
        )
    return rows

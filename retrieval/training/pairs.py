"""What a training learns from. No picture of a test book is among it, nor a near-duplicate of one."""

from collections.abc import Collection

from django.db.models import Prefetch

from enrich_site.errors import InputError
from retrieval.encoders.store import text_windows
from retrieval.models.books import Figure, Subsection
from retrieval.models.images import Entry
from retrieval.models.training import Training
from retrieval.ranking.scoring import subsection_queries
from retrieval.training.contrastive import TrainingPair
from retrieval.training.recipes import RECIPES


def training_stages(training: Training) -> list[list[TrainingPair]]:
    """The pairs of each stage: captions, if the setting has them, and then the books."""
    tested = Entry.objects.filter(collection__books__in=training.test_books.all())
    unseen = set(tested.values_list("image__group", flat=True))
    stages = [_caption_pairs(training, unseen)] if RECIPES[training.setting].captions_first else []
    return [*stages, _book_pairs(training, unseen)]


def _book_pairs(training: Training, unseen: Collection[str]) -> list[TrainingPair]:
    illustrated = Subsection.objects.filter(section__book__in=training.training_books.all(), figures__isnull=False)
    figures = Prefetch("figures", Figure.objects.select_related("entry__image"))
    subsections = list(illustrated.distinct().order_by("pk").prefetch_related("paragraphs", figures))
    queries = subsection_queries(RECIPES[training.setting].method, subsections, training.base)
    pairs = [
        TrainingPair(query.text, figure.entry.image_id)
        for subsection, texts in zip(subsections, queries, strict=True)
        for figure in subsection.figures.all()
        if figure.entry.image.group not in unseen
        for query in texts
    ]
    return _enough(pairs, "The training books")


def _caption_pairs(training: Training, unseen: Collection[str]) -> list[TrainingPair]:
    entries = Entry.objects.filter(collection=training.captioned).exclude(caption="").order_by("pk")
    rows = [row for row in entries.values_list("caption", "image", "image__group") if row[2] not in unseen]
    windows = text_windows(training.base, [caption for caption, _, _ in rows])
    pairs = [
        TrainingPair(caption[start:end], image)
        for (caption, image, _), spans in zip(rows, windows, strict=True)
        for start, end in spans
    ]
    return _enough(pairs, "The collection's captions")


def _enough(pairs: list[TrainingPair], origin: str) -> list[TrainingPair]:
    if min(len({pair.text for pair in pairs}), len({pair.image for pair in pairs})) < 2:
        raise InputError(f"{origin} need at least two texts with pictures that are not in the test books.")
    return pairs

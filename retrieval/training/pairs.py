"""What a training learns from. No picture of a test book is among it, nor a near-duplicate of one."""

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
    test_entries = Entry.objects.filter(collection__books__in=training.test_books.all())
    test_groups = set(test_entries.values_list("image__group", flat=True))
    stages = []
    if RECIPES[training.setting].captions_first:
        stages.append(_caption_pairs(training, test_groups))
    stages.append(_book_pairs(training, test_groups))
    return stages


def _book_pairs(training: Training, test_groups: set[str]) -> list[TrainingPair]:
    """Each figure of the training books, with each query of its subsection."""
    illustrated = Subsection.objects.filter(section__book__in=training.training_books.all(), figures__isnull=False)
    figures = Prefetch("figures", Figure.objects.select_related("entry__image"))
    subsections = list(illustrated.distinct().order_by("pk").prefetch_related("paragraphs", figures))
    all_queries = subsection_queries(RECIPES[training.setting].method, subsections, training.base)
    pairs = []
    for subsection, queries in zip(subsections, all_queries, strict=True):
        for figure in subsection.figures.all():
            if figure.entry.image.group in test_groups:
                continue
            for query in queries:
                pairs.append(TrainingPair(query.text, figure.entry.image_id))
    _require_enough(pairs, "The training books")
    return pairs


def _caption_pairs(training: Training, test_groups: set[str]) -> list[TrainingPair]:
    """Each captioned picture of the chosen collection, with each window of its caption."""
    entries = Entry.objects.filter(collection=training.captioned).exclude(caption="").order_by("pk")
    whole_captions = []
    for caption, image, group in entries.values_list("caption", "image", "image__group"):
        if group not in test_groups:
            whole_captions.append(TrainingPair(caption, image))
    all_windows = text_windows(training.base, [whole.text for whole in whole_captions])
    pairs = []
    for whole, windows in zip(whole_captions, all_windows, strict=True):
        for start, end in windows:
            pairs.append(TrainingPair(whole.text[start:end], whole.image))
    _require_enough(pairs, "The collection's captions")
    return pairs


def _require_enough(pairs: list[TrainingPair], origin: str) -> None:
    texts = {pair.text for pair in pairs}
    images = {pair.image for pair in pairs}
    if len(texts) < 2 or len(images) < 2:
        raise InputError(f"{origin} need at least two texts with pictures that are not in the test books.")

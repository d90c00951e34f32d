"""The aligners behind one interface. Each text and picture is encoded once, through the vector store."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from django.conf import settings

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.alignment import joint
from retrieval.alignment.articles import Article, Sentence
from retrieval.alignment.cues import ABSTRACT, CONCRETE, Similarities
from retrieval.alignment.methods import LABELS, METHODS, TEXT_ONLY
from retrieval.alignment.tables import Scorer
from retrieval.bank.files import open_pixels
from retrieval.encoders.registry import find_encoder, find_sentence_encoder
from retrieval.encoders.store import image_vectors, text_vectors
from retrieval.models.images import Image
from retrieval.ranking.references import REFERENCES

Read = Callable[[list[str]], np.ndarray]
MOST_PAIRS = 15_000_000  # of a sentence and a picture in one article: they are all in memory at once
REFERENCE_SENTENCES = [Sentence(text, paragraph, 0) for paragraph, text in enumerate(REFERENCES)]


def aligner(method: str, articles: Sequence[Article], progress: Progress = SILENT) -> Scorer:
    """A scorer for these articles, and for any other that is made of their sentences and pictures."""
    if method not in LABELS:
        raise InputError(f"There is no method “{method}”. Choose from: {', '.join(METHODS)}.")
    for each in articles:
        if len(each.sentences) * len(each.pictures) > MOST_PAIRS:
            raise InputError(f"“{each.title}” has over {MOST_PAIRS:,} pairs of a sentence and a picture. Divide it.")
    if method == "clip":
        texts, images = _image_text_vectors(articles, progress)
        return lambda article: texts(article.texts) @ images(article.images).T
    if method in ("sbert", "mcse"):
        return _by_caption(settings.MCSE_ENCODER if method == "mcse" else None, articles, progress)
    if method == "vilt":
        return _by_vilt(articles, progress)
    compare, model = similarities(articles, progress), joint.text_only if method == TEXT_ONLY else joint.probabilities
    return lambda article: model(article, compare(article))


def with_references(article: Article) -> Article:
    """The article's pictures beside fixed sentences, which show how a picture scores with text that is not about it."""
    return Article(article.title, REFERENCE_SENTENCES, article.pictures)


def similarities(articles: Sequence[Article], progress: Progress = SILENT) -> Callable[[Article], Similarities]:
    articles = [*articles, *map(with_references, articles)]
    texts, images = _image_text_vectors(articles, progress)
    captions = _by_caption(None, articles, progress)
    concrete, abstract = (text_vectors(find_encoder(), examples).mean(axis=0) for examples in (CONCRETE, ABSTRACT))

    def compare(article: Article) -> Similarities:
        sentences = texts(article.texts)
        pictures = images(article.images)
        return Similarities(
            pixels=sentences @ pictures.T,
            captions=captions(article),
            concreteness=sentences @ (concrete - abstract),
            reference_pixels=texts(REFERENCES) @ pictures.T,
            reference_captions=captions(with_references(article)),
        )

    return compare


def _lookup(read: Read, keys: Iterable[str]) -> Read:
    rows = {key: row for row, key in enumerate(dict.fromkeys(keys))}
    vectors = read(list(rows))
    return lambda wanted: vectors[[rows[key] for key in wanted]]


def _image_text_vectors(articles: Sequence[Article], progress: Progress) -> tuple[Read, Read]:
    encoder = find_encoder()
    texts = _lookup(lambda keys: text_vectors(encoder, keys, progress), (t for each in articles for t in each.texts))
    images = _lookup(lambda keys: image_vectors(encoder, keys, progress), (i for each in articles for i in each.images))
    return texts, images


def _by_caption(name: str | None, articles: Sequence[Article], progress: Progress) -> Scorer:
    if not any(caption for article in articles for caption in article.captions):
        return lambda article: np.full((len(article.sentences), len(article.pictures)), np.nan)
    encoder = find_sentence_encoder(name)
    wanted = (text for article in articles for text in article.texts + article.captions)
    vectors = _lookup(lambda keys: text_vectors(encoder, keys, progress), wanted)

    def score(article: Article) -> np.ndarray:
        cosines = vectors(article.texts) @ vectors(article.captions).T
        return np.where([bool(caption) for caption in article.captions], cosines, np.nan)

    return score


def _by_vilt(articles: Sequence[Article], progress: Progress) -> Scorer:
    from retrieval.alignment.vilt import Vilt

    model, wanted = Vilt(settings.VILT), [(article, image) for article in articles for image in article.images]
    logits: dict[tuple[str, str], float] = {}
    for article, image in progress.track(wanted, "Reading each picture with its sentences"):
        scores = model.scores(article.texts, open_pixels(Image.objects.get(pk=image)))
        logits.update(zip(((text, image) for text in article.texts), scores, strict=True))
    # Every pair costs a pass through the model, so pairs from two articles get no score.
    return lambda one: np.array([[logits.get((text, image), np.nan) for image in one.images] for text in one.texts])

import numpy as np

from retrieval.alignment.cues import ABSTRACT, CONCRETE, Similarities
from retrieval.alignment.sources import article_titles, load_articles
from retrieval.encoders.arrays import unit
from retrieval.encoders.registry import find_encoder, find_sentence_encoder
from retrieval.encoders.store import save_vectors, text_key
from retrieval.models.vectors import Vector
from retrieval.ranking.references import REFERENCES
from tests.factories.books import book_from_markdown

CITING_BOOK = """# Restless Earth

## Volcanoes

The ground is rarely still. Glowing lava pours from the crater of Mount Etna (Figure 1). It cools <b>slowly</b>.

![A red river](etna.jpg "Figure 1. Lava pours from the crater of Etna. (credit: A. Photographer)")

Ash travels much farther. Figure 2 shows a plume. A plume of ash grounded flights in Iceland (see Figure 2).

![](plume-of-ash.jpg "Figure 2. A plume of ash above Iceland.")

## Ice

Ice flows too. A glacier carves its valley into a trough (Figure 3). Lava does not (Figure 1).

![](a-long-glacier.jpg "Figure 3. A glacier in its valley.")

## Review

This section has no picture.
"""


def citing_book(text=CITING_BOOK, slug="earth"):
    """Two illustrated sections. Three bracketed citations name a figure of their own section."""
    return book_from_markdown(text, slug)


def similarities_of(pixels, captions, references):
    """Cosines [sentence, picture] as the aligner takes them, with no sentence more concrete than another."""
    return Similarities(pixels, captions, np.zeros(len(pixels)), references, references, captions, captions)


def plant_vectors(book, depicted):
    """Store vectors that make a picture like the sentence that `depicted` gives for its name, and like no other."""
    articles = load_articles(book, article_titles(book))
    pictures = [pair for article in articles for pair in zip(article.pictures, article.captions, strict=True)]
    texts = [text for article in articles for text in article.texts + article.captions]
    texts += [*REFERENCES, *CONCRETE, *ABSTRACT]
    vectors = dict(zip(texts, unit(np.random.default_rng(0).normal(size=(len(texts), 256))), strict=True))
    for picture, caption in pictures:
        vectors[caption] = vectors[depicted.get(picture.name, caption)]
        vectors[picture.caption] = vectors[caption]  # its opening
        save_vectors(find_encoder(), Vector.Kind.IMAGE, [picture.image], vectors[caption][None])
    for encoder in (find_encoder(), find_sentence_encoder()):
        save_vectors(encoder, Vector.Kind.TEXT, [text_key(text) for text in vectors], np.array([*vectors.values()]))

"""What the image encoder can read of a book before there is any picture, while the searches wait for the web."""

from collections.abc import Sequence
from itertools import compress

from retrieval.models.books import Subsection
from retrieval.ranking.methods.enrich import EnrichScorer
from retrieval.ranking.passages import most_telling, passages, without_punctuation
from retrieval.ranking.portraits import OTHER_PICTURES, PORTRAITS
from retrieval.ranking.references import REFERENCES

MOST_TEXTS = 200  # A cancelled job waits for them.


def texts_for_image_encoder(subsections: Sequence[Subsection]) -> list[str]:
    """Texts that scoring these subsections will embed, whatever pictures are found."""
    sentences = list(REFERENCES)
    for subsection in subsections:
        queries = passages(subsection)
        is_read = most_telling(queries, EnrichScorer.share_read_in_described_bank)
        sentences += [query.text for query in compress(queries, is_read)]
    texts = PORTRAITS + OTHER_PICTURES + [without_punctuation(sentence) for sentence in sentences]
    return texts[:MOST_TEXTS]

"""The kinds of evidence in our method. Each gives an affinity, above 0, between a subsection and a picture.

Affinities have the shape [subsection + 1, picture]. The last row is for the references: text on no subject in
particular, which shows how well a picture matches anything at all.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from enrich_site.batches import batches
from enrich_site.progress import SILENT, Progress
from retrieval.encoders.arrays import unit

# Chosen on the tuning sections of benchmarks/retrieval_data.py.
CONTEXT = 0.15  # how much of its subsection's mean is mixed into a query
WORD_FLOOR = 0.01  # added to the cosine, so that sharing no word rules no picture out
WORD_POWER = 3

TEXTS_PER_STEP = 2048  # between two reports of progress


class VectorChannel:
    """Evidence from an encoder. The affinity is the mean of exp(sharpness * cosine) over a subsection's queries.

    With a high sharpness, the queries that match a picture best decide.
    """

    def __init__(
        self, queries: np.ndarray, counts: Sequence[int], references: np.ndarray, pictures: np.ndarray, sharpness: float
    ) -> None:
        """All vectors have length 1.

        queries:    [query, dimension], one subsection after another
        counts:     how many of the queries each subsection has
        references: [reference, dimension]
        pictures:   [picture, dimension], of their pixels or of their captions
        """
        self.subsection_count = len(counts)
        self.pictures = pictures

        # From here on, a text is a query or a reference, and the references are one more subsection.
        texts = np.vstack([queries, references])  # [text, dimension]
        sizes = np.array([*counts, len(references)])  # [subsection + 1]
        subsection_of = np.repeat(np.arange(len(sizes)), sizes)  # [text]
        # [subsection + 1, text]: a product with this matrix takes the mean over each subsection's texts.
        places = (subsection_of, np.arange(len(texts)))
        self.averaging = sparse.csr_array((1 / sizes[subsection_of], places), dtype=np.float32)

        subsection_means = unit(self.averaging @ texts)  # [subsection + 1, dimension]
        contexts = subsection_means[subsection_of[: len(queries)]]  # [query, dimension]
        queries_in_context = unit(queries + CONTEXT * contexts)
        self.scaled_texts = np.float32(sharpness) * np.vstack([queries_in_context, references])  # [text, dimension]

        # [text]: the denominator of each text's softmax. `affinities` adds to it, a tile at a time.
        self.normalisers = np.zeros(len(texts))

    def affinities(self, pictures: np.ndarray) -> np.ndarray:
        """[subsection + 1, picture] for these places in the bank. Ask only once for each picture."""
        exponentials = self._exponentials(slice(None), pictures)  # [text, picture]
        self.normalisers += exponentials @ np.ones(len(pictures), np.float32)  # a quick sum of each row
        return self.averaging @ exponentials

    def sim(self, queries: slice | np.ndarray, pictures: np.ndarray) -> np.ndarray:
        """[query, picture]: each query's softmax over all the pictures that `affinities` was asked for."""
        return self._exponentials(queries, pictures) / self.normalisers[queries, None]

    def _exponentials(self, texts: slice | np.ndarray, pictures: np.ndarray) -> np.ndarray:
        """[text, picture]: exp(sharpness * cosine)."""
        logits = self.scaled_texts[texts] @ self.pictures[pictures].T
        return np.exp(logits, out=logits)


class WordChannel:
    """Evidence from shared words and pairs of words, by TF-IDF. It knows the names and terms that an encoder blurs."""

    def __init__(self, texts: Sequence[str], captions: Sequence[str], progress: Progress = SILENT) -> None:
        """`texts` has the whole text of each subsection, and `captions` the caption of each picture."""
        from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

        counter = HashingVectorizer(
            stop_words="english",
            ngram_range=(1, 2),
            n_features=2**22,
            alternate_sign=False,
            norm=None,
            dtype=np.float32,
        )
        documents = [*captions, *texts, ""]  # The empty one stands for the references.
        steps = list(batches(documents, TEXTS_PER_STEP))
        counts = [counter.transform(step) for step in progress.track(steps, "Reading captions")]
        weights = TfidfTransformer(sublinear_tf=True).fit_transform(sparse.vstack(counts, "csr"))  # [document, term]
        self.caption_weights = weights[: len(captions)]  # [picture, term]
        self.text_weights = weights[len(captions) :].T.tocsr()  # [term, subsection + 1]

    def affinities(self, pictures: np.ndarray) -> np.ndarray:
        """[subsection + 1, picture] for these places in the bank."""
        cosines = (self.caption_weights[pictures] @ self.text_weights).toarray().T
        return (cosines + np.float32(WORD_FLOOR)) ** WORD_POWER


class CaptionChannels(NamedTuple):
    """The evidence that only a picture with a caption has."""

    meaning: VectorChannel
    words: WordChannel

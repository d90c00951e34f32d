"""The kinds of evidence in our method. Each gives cues to how well a picture suits a subsection.

A cue has the shape [subsection + 1, picture]. The last row is for the references: text on no subject in particular,
which shows how well a picture matches anything at all.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from retrieval.encoders.arrays import unit

# Chosen on the tuning sections of benchmarks/retrieval_data.py.
CONTEXT = 0.15  # how much of its subsection's mean is mixed into a query
REFERENCE_WEIGHT = 60  # The references count as this many subsections of the book.
SMALL_COSINE = 0.03  # Shared words count in proportion below this cosine, and by their logarithm above it.
UNSEEN_WEIGHT = 10  # added to a caption's weight, so that one of two words cannot be wholly covered by chance

TERM_COLUMNS = 2**21


class VectorChannel:
    """Evidence from an encoder. The affinity is the mean of exp(sharpness * cosine) over a subsection's queries.

    With a high sharpness, the queries that match a picture best decide. The cue is the lift: the logarithm of the
    affinity over the picture's usual one. That marks down hubs, the pictures that suit everything.
    """

    def __init__(
        self,
        queries: np.ndarray,
        counts: Sequence[int],
        references: np.ndarray,
        pictures: np.ndarray,
        sharpness: float,
        hub_correction: float = 1,
    ) -> None:
        """All vectors have length 1.

        queries:    [query, dimension], one subsection after another
        counts:     how many of the queries each subsection has
        references: [reference, dimension]
        pictures:   [picture, dimension], of their pixels or of their captions

        With a `hub_correction` below 1, only that power of the usual affinity is taken out.
        """
        self.hub_correction = hub_correction
        self.subsection_count = len(counts)
        self.pictures = pictures

        # From here on, a text is a query or a reference, and the references are one more subsection.
        texts = np.vstack([queries, references])  # [text, dimension]
        sizes = np.array([*counts, len(references)])  # [subsection + 1]
        self.first_texts = np.concatenate([[0], sizes.cumsum()])
        subsection_of = np.repeat(np.arange(len(sizes)), sizes)  # [text]
        # [subsection + 1, text]: a product with this matrix takes the mean over each subsection's texts.
        places = (subsection_of, np.arange(len(texts)))
        self.averaging = sparse.csr_array((1 / sizes[subsection_of], places), dtype=np.float32)

        subsection_means = unit(self.averaging @ texts)  # [subsection + 1, dimension]
        contexts = subsection_means[subsection_of[: len(queries)]]  # [query, dimension]
        queries_in_context = unit(queries + CONTEXT * contexts)
        self.scaled_texts = np.float32(sharpness) * np.vstack([queries_in_context, references])  # [text, dimension]

        # `lifts` fills these in, a tile at a time.
        self.normalisers = np.zeros(len(texts))  # [text]: the denominator of its softmax
        self.log_usual = np.zeros(len(pictures), np.float32)  # [picture]

    def lifts(self, pictures: np.ndarray) -> np.ndarray:
        """[subsection + 1, picture] for these places in the bank. Ask only once for each picture.

        A short book says little about what is usual for a picture, so the references steady that mean.
        """
        exponentials = self._exponentials(slice(None), pictures)  # [text, picture]
        self.normalisers += exponentials @ np.ones(len(pictures), np.float32)  # a quick sum of each row
        affinities = self.averaging @ exponentials
        weighted_sum = affinities[:-1].sum(axis=0) + REFERENCE_WEIGHT * affinities[-1]
        usual = weighted_sum / (self.subsection_count + REFERENCE_WEIGHT)
        self.log_usual[pictures] = self.hub_correction * np.log(usual)
        return np.log(affinities) - self.log_usual[pictures]

    def lifts_again(self, subsections: slice, pictures: np.ndarray) -> np.ndarray:
        """[subsection, picture]: a part of what `lifts` gave."""
        texts = slice(self.first_texts[subsections.start], self.first_texts[subsections.stop])
        affinities = self.averaging[subsections, texts] @ self._exponentials(texts, pictures)
        return np.log(affinities) - self.log_usual[pictures]

    def sim(self, queries: slice | np.ndarray, pictures: np.ndarray) -> np.ndarray:
        """[query, picture]: each query's softmax over all the pictures that `lifts` was asked for."""
        return self._exponentials(queries, pictures) / self.normalisers[queries, None]

    def _exponentials(self, texts: slice | np.ndarray, pictures: np.ndarray) -> np.ndarray:
        """[text, picture]: exp(sharpness * cosine)."""
        logits = self.scaled_texts[texts] @ self.pictures[pictures].T
        return np.exp(logits, out=logits)


class WordChannel:
    """Evidence from shared terms. It knows the names and technical words that an encoder blurs."""

    def __init__(self, texts: list[list[str]], headings: list[list[str]], pictures: list[list[str]]) -> None:
        """The terms of each subsection, of its heading and concepts, and of each picture's caption and labels."""
        from sklearn.feature_extraction import FeatureHasher
        from sklearn.feature_extraction.text import TfidfTransformer

        hasher = FeatureHasher(TERM_COLUMNS, input_type="string", dtype=np.float32, alternate_sign=False)
        documents = [*pictures, *texts, []]  # The empty one stands for the references.
        of_pictures = slice(len(pictures))
        of_texts = slice(len(pictures), None)

        weigher = TfidfTransformer(sublinear_tf=True)
        weights = weigher.fit_transform(hasher.transform(map(_with_pairs, documents)))  # [document, term or pair]
        self.picture_weights = weights[of_pictures]
        self.text_weights = weights[of_texts].T.tocsr()
        self.heading_weights = weigher.transform(hasher.transform(map(_with_pairs, [*headings, []]))).T.tocsr()

        has_term = sparse.csr_array(hasher.transform(documents) > 0, dtype=np.float32)  # [document, term]
        rarity = np.log(len(documents) / (1 + has_term.sum(axis=0)))  # [term]
        rarities = has_term[of_pictures] @ sparse.diags_array(rarity)  # [picture, term]
        self.picture_shares = sparse.diags_array(1 / (rarities.sum(axis=1) + UNSEEN_WEIGHT)) @ rarities
        self.wordiness = np.log1p([len(terms) for terms in pictures], dtype=np.float32)  # [picture]
        self.text_has_term = has_term[of_texts].T.tocsr()

    def cues(self, pictures: np.ndarray) -> dict[str, np.ndarray]:
        """Three cues for these places in the bank.

        words:    the TF-IDF cosine of the subsection's terms and pairs of terms with the picture's
        heading:  the same for its heading and concepts alone
        coverage: the share of the picture's terms, weighted by their rarity, that the subsection has
        """
        weights = self.picture_weights[pictures]
        return {
            "words": np.log1p((weights @ self.text_weights).toarray().T / np.float32(SMALL_COSINE)),
            "heading": np.log1p((weights @ self.heading_weights).toarray().T / np.float32(SMALL_COSINE)),
            "coverage": (self.picture_shares[pictures] @ self.text_has_term).toarray().T,
        }


def _with_pairs(terms: list[str]) -> list[str]:
    """A pair counts in either order, since languages put adjectives on different sides."""
    pairs = [f"{min(pair)} {max(pair)}" for pair in pairwise(terms)]
    return terms + pairs

"""Two logistic regressions, for passages and for headings, fitted to the examples as a sentence encoder reads them."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from enrich_site.progress import SILENT, Progress
from retrieval.encoders.store import text_vectors
from retrieval.models.vectors import Encoder
from retrieval.ranking.teaching_cues import form_cues, wording
from retrieval.ranking.teaching_examples import Example, heading_examples, passage_examples

LEAST_AUC = 0.75  # An encoder that tells the examples apart less well than this rules out nothing.
PASSAGE_FREEDOM = 10  # scikit-learn's C
HEADING_FREEDOM = 100
CUE_SCALE = 0.8  # the cues' size beside the unit vectors of meaning and of wording


class TeachingClassifier:
    """Gives the log odds that a text teaches."""

    def __init__(self, encoder: Encoder, progress: Progress = SILENT) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        examples = passage_examples()
        texts = [example.text for example in examples]
        self.words = TfidfVectorizer(analyzer=wording, min_df=2, binary=True).fit(texts)
        vectors = text_vectors(encoder, texts, progress)
        features = self._features(texts, [example.is_list for example in examples], vectors)
        self.passage_weights = _fit(features, examples, PASSAGE_FREEDOM)

        headings = heading_examples()
        heading_vectors = text_vectors(encoder, [heading.text for heading in headings], progress)
        self.heading_weights = _fit(heading_vectors, headings, HEADING_FREEDOM)

    def passage_odds(self, texts: Sequence[str], in_lists: Sequence[bool], vectors: np.ndarray) -> np.ndarray:
        """[passage], from each one's text, whether it lies in a list, and its vector."""
        return _log_odds(self._features(texts, in_lists, vectors), self.passage_weights)

    def heading_odds(self, vectors: np.ndarray) -> np.ndarray:
        """[heading], from their vectors."""
        return _log_odds(vectors, self.heading_weights)

    def _features(self, texts: Sequence[str], in_lists: Sequence[bool], vectors: np.ndarray) -> sparse.csr_matrix:
        cues = [form_cues(text, is_list) for text, is_list in zip(texts, in_lists, strict=True)]
        return sparse.hstack([vectors, CUE_SCALE * np.array(cues), self.words.transform(texts)], "csr")


_classifiers: dict[tuple[str, str], TeachingClassifier | None] = {}  # by the encoder's name and revision


def classifier_for(encoder: Encoder, progress: Progress = SILENT) -> TeachingClassifier | None:
    """Fitted once in each process. None for an encoder that cannot tell the examples apart."""
    key = (encoder.name, encoder.revision)
    if key not in _classifiers:
        is_able = held_out_auc(encoder, progress) >= LEAST_AUC
        _classifiers[key] = TeachingClassifier(encoder, progress) if is_able else None
    return _classifiers[key]


def held_out_auc(encoder: Encoder, progress: Progress = SILENT) -> float:
    """How well a fit to the vectors of every other example orders the rest. Chance is 0.5."""
    from sklearn.metrics import roc_auc_score

    examples = passage_examples()
    vectors = text_vectors(encoder, [example.text for example in examples], progress)
    weights = _fit(vectors[::2], examples[::2], PASSAGE_FREEDOM)
    labels = [example.teaches for example in examples[1::2]]
    return roc_auc_score(labels, _log_odds(vectors[1::2], weights))


def _fit(features: np.ndarray | sparse.csr_matrix, examples: list[Example], freedom: float) -> np.ndarray:
    """A weight for each feature, and then the intercept."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=freedom, class_weight="balanced", max_iter=1000)
    model.fit(features, [example.teaches for example in examples])
    return np.append(model.coef_[0], model.intercept_)


def _log_odds(features: np.ndarray | sparse.csr_matrix, weights: np.ndarray) -> np.ndarray:
    return features @ weights[:-1] + weights[-1]

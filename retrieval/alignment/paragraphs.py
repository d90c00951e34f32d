"""Which paragraph of its subsection a suggested picture follows, and which sentence is the reason.

It runs for every subsection of a book, so it reuses the ranking's scores of passages. The sentence encoder reads
only the pieces of passages that run across paragraphs. `python -m benchmarks.paragraphs --fit` fits the weights.
"""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from retrieval.alignment.logit import Cues, CueWeights, shares
from retrieval.alignment.pieces import Piece, pieces_of
from retrieval.alignment.shared_words import SharedWords, Terms, terms
from retrieval.encoders.registry import sentence_encoder_for
from retrieval.encoders.store import text_vectors
from retrieval.models.books import Subsection
from retrieval.models.vectors import Encoder
from retrieval.picture_text.store import stored_texts
from retrieval.ranking.bank import Bank
from retrieval.ranking.queries import paragraph_texts
from retrieval.ranking.shortlist import Shortlist
from retrieval.text.languages import main_language

WEIGHTS: dict[str, CueWeights] = json.loads(files(__package__).joinpath("paragraphs.json").read_bytes())
PIECE_SHARPNESS = 17  # as the ranking's, between a passage and a caption
LEAST_MATCH = 0.01  # added to a paragraph's, so that its words can still speak for it
LEAST_SIM = 1e-30  # for a passage that the image encoder has not read


class Reason(NamedTuple):
    """The paragraph that a picture follows, and the text in it that the picture matches best."""

    paragraph: int  # its index in the subsection
    start: int
    end: int


class Evidence(NamedTuple):
    cues: Cues  # each broadcasts to [paragraph, picture]
    pieces: list[Piece]
    matches: np.ndarray  # [piece, picture]: 1 for a picture's best piece
    descriptions: list[Terms]  # of each picture's caption and the text in it


class ParagraphFinder:
    """Finds paragraphs for a bank's pictures in a book of one language. Use it in a job: it may load a model."""

    def __init__(self, language: str, bank: Bank, weights: dict[str, CueWeights] = WEIGHTS) -> None:
        self.language = language
        self.bank = bank
        self.weights = weights

    def find(self, subsection: Subsection, shortlist: Shortlist, images: Sequence[str]) -> list[Reason | None]:
        """A reason for each of these hashes from the section's shortlist. None if the subsection has no text."""
        evidence = self.evidence(subsection, shortlist, images)
        if evidence is None:
            return [None] * len(images)
        by_pixels = shares(evidence.cues, self.weights["pixels"])
        by_caption = shares(evidence.cues, self.weights["captions"])
        is_captioned = [bool(caption) for caption in self._captions(images)]
        chances = np.where(is_captioned, by_caption, by_pixels)  # [paragraph, picture]
        sentences, coverage = self._sentence_coverage(subsection, evidence.descriptions)

        paragraph_of_piece = [piece.paragraph for piece in evidence.pieces]
        reasons: list[Reason | None] = []
        for column in range(len(images)):
            # By the paragraph's chance, and within a paragraph by the piece's match.
            order = np.lexsort((-evidence.matches[:, column], -chances[paragraph_of_piece, column]))
            reasons.append(_reason_in(evidence.pieces[order[0]], sentences, coverage[:, column]))
        return reasons

    def evidence(self, subsection: Subsection, shortlist: Shortlist, images: Sequence[str]) -> Evidence | None:
        """What speaks for each paragraph. None if there is no picture, or no passage of the subsection was scored."""
        pieces = pieces_of(subsection, shortlist)
        if not pieces or not images:
            return None
        texts = paragraph_texts(subsection)
        matches = self._matches(pieces, shortlist, images)
        paragraph_matches = np.zeros((len(texts), len(images)))
        for piece, match in zip(pieces, matches, strict=True):
            paragraph_matches[piece.paragraph] += piece.share * match

        descriptions = self._descriptions(images)
        words = SharedWords([terms(text, self.language) for text in texts], descriptions)
        cues = {
            "passages": np.log(paragraph_matches + LEAST_MATCH),
            "words": words.coverage(),
            "first_mentions": words.first_mentions(),
            "length": np.log1p([len(text) for text in texts])[:, None],
        }
        return Evidence(cues, pieces, matches, descriptions)

    def _matches(self, pieces: list[Piece], shortlist: Shortlist, images: Sequence[str]) -> np.ndarray:
        """[piece, picture]: its passage's score, lowered if another piece of that passage suits the caption better."""
        phrases = [piece.phrase for piece in pieces]
        columns = [shortlist.images.index(image) for image in images]
        logits = np.log(shortlist.sim[np.ix_(phrases, columns)].astype(float) + LEAST_SIM)
        logits -= logits.max(axis=0)

        piece_counts = Counter(phrases)
        divided = [row for row, phrase in enumerate(phrases) if piece_counts[phrase] > 1]
        captions = self._captions(images)
        captioned = [column for column, caption in enumerate(captions) if caption]
        if divided and captioned:
            gaps = self._gaps([pieces[row] for row in divided], [captions[column] for column in captioned])
            logits[np.ix_(divided, captioned)] += PIECE_SHARPNESS * gaps
        return np.exp(logits / 2)  # The root lets several fair passages outweigh one good one.

    def _gaps(self, pieces: list[Piece], captions: list[str]) -> np.ndarray:
        """[piece, caption]: their cosine, less that of the best piece of the same passage."""
        vectors = text_vectors(self._encoder, [piece.text for piece in pieces] + captions)
        cosines = vectors[: len(pieces)] @ vectors[len(pieces) :].T
        phrases = np.array([piece.phrase for piece in pieces])
        best = np.array([cosines[phrases == phrase].max(axis=0) for phrase in phrases])
        return cosines - best

    def _sentence_coverage(self, subsection: Subsection, descriptions: list[Terms]) -> tuple[list[Reason], np.ndarray]:
        """Where each sentence is, and [sentence, picture] how much of the picture's description it uses."""
        places = []
        sentences = []
        for index, paragraph in enumerate(subsection.paragraphs.all()):
            for start, end in paragraph.sentences:
                places.append(Reason(index, start, end))
                sentences.append(terms(paragraph.text[start:end], self.language))
        return places, SharedWords(sentences, descriptions).coverage()

    def _descriptions(self, images: Sequence[str]) -> list[Terms]:
        """They are read as words of the book's language, as only such words can be shared with it."""
        picture_texts = stored_texts(images)
        descriptions = []
        for image, caption in zip(images, self._captions(images), strict=True):
            picture_text = picture_texts.get(image, "")
            descriptions.append(terms(f"{caption}\n{picture_text}", self.language))
        return descriptions

    def _captions(self, images: Sequence[str]) -> list[str]:
        return [self.bank.captions[self.bank.index[image]] for image in images]

    @cached_property
    def _encoder(self) -> Encoder:
        return sentence_encoder_for([self.language, main_language(self.bank.captions)])


def _reason_in(piece: Piece, sentences: list[Reason], coverage: np.ndarray) -> Reason:
    """The piece's sentence that shares most words with the picture, or all of the piece if none shares any."""
    reason = Reason(piece.paragraph, piece.start, piece.end)
    most = 0
    for row in np.flatnonzero(coverage):
        sentence = sentences[row]
        is_in_piece = (
            sentence.paragraph == piece.paragraph and sentence.start < piece.end and sentence.end > piece.start
        )
        if is_in_piece and coverage[row] > most:
            reason = sentence
            most = coverage[row]
    return reason

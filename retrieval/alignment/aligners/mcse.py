"""MCSE: as SBERT, with a sentence encoder that was trained beside pictures."""

from collections.abc import Sequence

from django.conf import settings

from retrieval.alignment.aligners.sbert import SbertAligner
from retrieval.alignment.articles import Article
from retrieval.encoders.registry import find_sentence_encoder
from retrieval.models.vectors import Encoder


class McseAligner(SbertAligner):
    def encoder(self, articles: Sequence[Article]) -> Encoder:
        return find_sentence_encoder(settings.MCSE_ENCODER)

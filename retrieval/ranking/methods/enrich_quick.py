"""Our method, with fewer passages for the image encoder."""

from retrieval.ranking.methods.enrich import EnrichScorer


class QuickEnrichScorer(EnrichScorer):
    share_read_in_described_bank = 0.0  # only the headings
    share_read_otherwise = 1 / 6

"""The paper's Clustered concepts: a subsection's concepts are grouped, and the groups pick pictures in turn."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from enrich_site.progress import Progress
from retrieval.models.vectors import Encoder
from retrieval.ranking.clusters import cluster, round_robin
from retrieval.ranking.methods.concepts import ConceptsScorer


class ClusteredScorer(ConceptsScorer):
    cluster_sizes: list[list[int]]  # for each subsection, how many queries each of its clusters has

    def query_vectors(self, encoder: Encoder, progress: Progress) -> np.ndarray:
        """Cluster each subsection's queries, and put them and their vectors in the order of the clusters."""
        vectors = super().query_vectors(encoder, progress)
        ends = np.cumsum(self.query_counts())
        self.cluster_sizes = []
        ordered_vectors = []
        for subsection, own_vectors in enumerate(np.split(vectors, ends[:-1])):
            clusters = cluster(own_vectors)
            order = np.concatenate(clusters)
            self.cluster_sizes.append([len(rows) for rows in clusters])
            self.queries[subsection] = [self.queries[subsection][row] for row in order]
            ordered_vectors.append(own_vectors[order])
        return np.concatenate(ordered_vectors)

    def rankings(self) -> Iterator[np.ndarray]:
        all_sizes = []
        for sizes in self.cluster_sizes:
            all_sizes.extend(sizes)
        rankings_of_clusters = self.softmax.sums(all_sizes)
        for sizes in self.cluster_sizes:
            yield round_robin(islice(rankings_of_clusters, len(sizes)))

"""How sentences and captions differ in their language (section 5.1 of Alaçam et al. 2024). No Django here."""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from enrich_site.progress import SILENT, Progress

TAGGER = "en_core_web_sm"
MOST_TAGGED, MOST_PLOTTED = 2000, 400  # of each group
ALPHA = 0.05
TOKEN = re.compile(r"\w+|[^\w\s]")

Groups = Mapping[str, Sequence[str]]


def sampled(groups: Groups, most: int) -> dict[str, list[str]]:
    return {name: random.Random(0).sample(list(texts), min(most, len(texts))) for name, texts in groups.items()}


def describe(groups: Groups) -> list[dict[str, Any]]:
    """The paper's Table 1."""
    return [
        {
            "name": name,
            "texts": len(texts),
            "unique": len(set(texts)),
            "tokens": float(np.mean([len(TOKEN.findall(text)) for text in texts])),
        }
        for name, texts in groups.items()
    ]


def has_tagger() -> bool:
    return bool(find_spec("spacy") and find_spec(TAGGER))


def compare_tags(groups: Groups, progress: Progress = SILENT) -> list[dict[str, Any]]:
    """A row for each part of speech and type of entity: its count per token in each group, and the tests."""
    import spacy
    from statsmodels.stats.multitest import multipletests

    tagger = spacy.load(TAGGER, exclude=["parser", "lemmatizer"])
    groups = sampled(groups, MOST_TAGGED)
    progress.start("Tagging words", sum(map(len, groups.values())))
    rates: dict[str, list[dict[tuple[str, str], float]]] = {name: [] for name in groups}
    for name, texts in groups.items():
        for document in tagger.pipe(texts):
            counts = Counter(("part of speech", token.pos_) for token in document)
            counts.update(("named entity", entity.label_) for entity in document.ents)
            rates[name].append({tag: count / len(document) for tag, count in counts.items()})
            progress.advance()
    tags = sorted({tag for texts in rates.values() for text in texts for tag in text})
    rows = [
        {"kind": kind, "tag": tag, "meaning": spacy.glossary.GLOSSARY.get(tag, "")}
        | compare_groups([np.array([text.get((kind, tag), 0) for text in texts]) for texts in rates.values()])
        for kind, tag in progress.track(tags, "Testing differences")
    ]
    for row, adjusted in zip(rows, multipletests([row["p"] for row in rows], method="holm")[1], strict=True):
        row["p_holm"] = float(adjusted)
        row["differences"] = [pair for pair in row["pairs"] if max(pair["p"], adjusted) < ALPHA]
    return sorted(rows, key=lambda row: -max(row["rates"]))


def compare_groups(samples: Sequence[np.ndarray]) -> dict[str, Any]:
    """Kruskal-Wallis over all the groups, then Tukey's test on each pair, as in the paper."""
    means = [float(sample.mean()) for sample in samples]
    if all(np.ptp(sample) == 0 for sample in samples):
        return {"rates": means, "h": 0.0, "p": 1.0, "pairs": []}
    overall, tukey = stats.kruskal(*samples), stats.tukey_hsd(*samples)
    pairs = [
        {"more": more, "less": less, "p": float(tukey.pvalue[more, less])}
        for more, less in combinations(sorted(range(len(samples)), key=lambda group: -means[group]), 2)
    ]
    return {"rates": means, "h": float(overall.statistic), "p": float(overall.pvalue), "pairs": pairs}


def project(vectors: np.ndarray) -> np.ndarray:
    """The vectors in two dimensions, by t-SNE."""
    from sklearn.manifold import TSNE

    return TSNE(perplexity=min(30, (len(vectors) - 1) / 3), max_iter=500, random_state=0).fit_transform(vectors)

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
MOST_TAGGED = 2000  # texts of each group
MOST_PLOTTED = 400
ALPHA = 0.05
TOKEN = re.compile(r"\w+|[^\w\s]")

Groups = Mapping[str, Sequence[str]]  # texts by the name of their group
Tag = tuple[str, str]  # its kind and its name


def sampled(groups: Groups, most: int) -> dict[str, list[str]]:
    return {name: random.Random(0).sample(list(texts), min(most, len(texts))) for name, texts in groups.items()}


def describe(groups: Groups) -> list[dict[str, Any]]:
    """The paper's Table 1."""
    rows = []
    for name, texts in groups.items():
        lengths = [len(TOKEN.findall(text)) for text in texts]
        rows.append({"name": name, "texts": len(texts), "unique": len(set(texts)), "tokens": float(np.mean(lengths))})
    return rows


def has_tagger() -> bool:
    return bool(find_spec("spacy") and find_spec(TAGGER))


def compare_tags(groups: Groups, progress: Progress = SILENT) -> list[dict[str, Any]]:
    """A row for each part of speech and type of entity: its count per token in each group, and the tests."""
    import spacy
    from statsmodels.stats.multitest import multipletests

    rates_of_groups = _tag_rates(sampled(groups, MOST_TAGGED), progress)
    tags: set[Tag] = set()
    for rates_of_texts in rates_of_groups:
        tags.update(*rates_of_texts)

    rows = []
    for kind, tag in progress.track(sorted(tags), "Testing differences"):
        samples = []
        for rates_of_texts in rates_of_groups:
            samples.append(np.array([rates.get((kind, tag), 0) for rates in rates_of_texts]))
        meaning = spacy.glossary.GLOSSARY.get(tag, "")
        rows.append({"kind": kind, "tag": tag, "meaning": meaning, **compare_groups(samples)})

    _, adjusted_ps, _, _ = multipletests([row["p"] for row in rows], method="holm")
    for row, adjusted_p in zip(rows, adjusted_ps, strict=True):
        row["p_holm"] = float(adjusted_p)
        row["differences"] = [pair for pair in row["pairs"] if max(pair["p"], adjusted_p) < ALPHA]
    return sorted(rows, key=lambda row: -max(row["rates"]))


def _tag_rates(groups: Groups, progress: Progress) -> list[list[dict[Tag, float]]]:
    """For each text of each group, the count per token of the tags that it has."""
    import spacy

    tagger = spacy.load(TAGGER, exclude=["parser", "lemmatizer"])
    progress.start("Tagging words", sum(len(texts) for texts in groups.values()))
    rates_of_groups = []
    for texts in groups.values():
        rates_of_texts = []
        for document in tagger.pipe(texts):
            counts = Counter(("part of speech", token.pos_) for token in document)
            counts.update(("named entity", entity.label_) for entity in document.ents)
            rates_of_texts.append({tag: count / len(document) for tag, count in counts.items()})
            progress.advance()
        rates_of_groups.append(rates_of_texts)
    return rates_of_groups


def compare_groups(samples: Sequence[np.ndarray]) -> dict[str, Any]:
    """Kruskal-Wallis over all the groups, then Tukey's test on each pair, as in the paper."""
    means = [float(sample.mean()) for sample in samples]
    if all(np.ptp(sample) == 0 for sample in samples):
        return {"rates": means, "h": 0.0, "p": 1.0, "pairs": []}
    overall = stats.kruskal(*samples)
    tukey = stats.tukey_hsd(*samples)
    highest_first = sorted(range(len(samples)), key=lambda group: -means[group])
    pairs = []
    for more, less in combinations(highest_first, 2):
        pairs.append({"more": more, "less": less, "p": float(tukey.pvalue[more, less])})
    return {"rates": means, "h": float(overall.statistic), "p": float(overall.pvalue), "pairs": pairs}


def project(vectors: np.ndarray) -> np.ndarray:
    """The vectors in two dimensions, by t-SNE."""
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(vectors) - 1) / 3)
    return TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(vectors)

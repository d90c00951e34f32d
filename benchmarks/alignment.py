"""The alignment tables and targets, on a fixed sample of two books that nothing was tuned on.

python -m benchmarks.alignment
"""

import time

import numpy as np

from benchmarks.openstax_books import TEST, load_books

# isort: split
from django.conf import settings

from enrich_site.progress import TerminalProgress
from retrieval.alignment import report
from retrieval.alignment.aligners import aligner
from retrieval.alignment.evaluation import evaluate
from retrieval.alignment.methods import LABELS, TEXT_ONLY, USUAL_METHODS
from retrieval.alignment.metrics import mean_interval, share_interval, top_k
from retrieval.alignment.screening import score_pairs
from retrieval.alignment.sources import load_articles, scorable_articles
from retrieval.alignment.tables import pair_mask
from retrieval.encoders.registry import find_encoder, find_sentence_encoder, load
from retrieval.encoders.store import text_vectors
from retrieval.models.vectors import Vector

SECTIONS_PER_BOOK = 30


def encoding_seconds(articles):
    """The CPU time of encoding alone, with the models loaded. It is kept beside the vectors for the next run."""
    record = settings.DATA_DIR / "alignment-encoding-seconds"
    if not record.exists():
        encoders = find_encoder(), find_sentence_encoder()
        sentences = [text for article in articles for text in article.texts]
        captions = [text for article in articles for text in article.captions]
        for encoder in encoders:
            load(encoder)
        started = time.process_time()
        for encoder, texts in zip(encoders, (sentences, sentences + captions), strict=True):
            text_vectors(encoder, texts, TerminalProgress())
        record.write_text(str(time.process_time() - started))
    return float(record.read_text())


def print_tables(cells):
    for table in report.tables(cells):
        columns = table["columns"]
        print(f"\n| {table['title']} |", *(f"{each['level']}, {each['sentences']} |" for each in columns))
        print("|---" * (len(columns) + 1) + "|")
        for label, row in table["rows"]:
            print(f"| {label} |", *(f"{cell['value']} [{cell['low']}, {cell['high']}] |" for cell in row))
        if table["shares"]:
            print("| Chance (candidates) |", *(f"{each['chance']} ({each['candidates']:.0f}) |" for each in columns))


def print_leads(articles):
    """Image to sentence within a section, paired by picture."""
    hits, homes = {}, []
    for method in (*USUAL_METHODS, TEXT_ONLY):
        scorer, hits[method], homes = aligner(method, articles), [], []
        for number, article in enumerate(articles):
            right = pair_mask(article, article.matched).T
            asked = right.any(axis=1)
            hits[method] += [*top_k(scorer(article).T[asked], right[asked], np.ones_like(right[asked]), 1)[0]]
            homes += [number] * asked.sum()
    ours = np.array(hits.pop("enrich"))
    for method, theirs in hits.items():
        low, high = mean_interval(100 * (ours - theirs), np.array(homes))
        print(f"Top-1 against {LABELS[method]}: {ours.mean() / np.mean(theirs):.2f}x, {low:+.1f} to {high:+.1f} points")


def print_screening(sections, articles):
    scores, found, homes = score_pairs(sections), [], []
    for number, article in enumerate(articles):
        pairs = {(sentence.paragraph, image) for sentence in article.sentences for image in article.images}
        first_fifth = sorted(pairs, key=lambda pair: (-scores[pair], pair))[: len(pairs) // 5]
        true = {(article.sentences[row].paragraph, article.images[column]) for row, column in article.matched}
        found += [pair in first_fifth for pair in true]
        homes += [number] * len(true)
    low, high = share_interval(np.array(found, float), np.array(homes))
    print(f"Screening: {np.mean(found):.1%} [{low:.1%}, {high:.1%}] of {len(found)} true pairs in the first fifth")


def main():
    samples = {book: scorable_articles(book, SECTIONS_PER_BOOK) for book in load_books(TEST)}
    started = time.process_time()
    articles = [article for book, numbers in samples.items() for article in load_articles(book, numbers, scoring=True)]
    reading = time.process_time() - started
    encoding = encoding_seconds(articles)
    stored, started = Vector.objects.count(), time.process_time()
    result = evaluate(articles, USUAL_METHODS, ["original"])
    rest = reading + time.process_time() - started
    print({key: result[key] for key in ("articles", "sentences", "pictures", "matches")})
    print_tables(result["cells"])
    print(f"\nEncoding: {encoding:.0f} CPU s. All else: {rest:.1f} CPU s. Together {1 + rest / encoding:.3f}x")
    print(f"Vectors made after the encoding: {Vector.objects.count() - stored}")
    print_leads(articles)
    sections = [each for book, numbers in samples.items() for each in book.sections.filter(position__in=numbers)]
    print_screening(sections, articles)


if __name__ == "__main__":
    main()

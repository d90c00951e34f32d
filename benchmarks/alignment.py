"""The alignment tables, on a fixed sample of two books that nothing was tuned on.

python -m benchmarks.alignment
"""

from itertools import product

import numpy as np

from benchmarks.alignment_labels import read_figures
from benchmarks.openstax_books import TEST, load_books
from benchmarks.tools import cpu_timer, print_header, print_row

# isort: split
from django.conf import settings

from enrich_site.progress import TerminalProgress
from retrieval.alignment import report
from retrieval.alignment.aligners import load_aligner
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
        encoder = find_encoder()
        sentence_encoder = find_sentence_encoder()
        sentences = []
        captions = []
        for article in articles:
            sentences += article.texts
            captions += article.captions + article.openings
        load(encoder)
        load(sentence_encoder)
        with cpu_timer() as encoding:
            text_vectors(encoder, sentences, TerminalProgress())
            text_vectors(sentence_encoder, sentences + captions, TerminalProgress())
        record.write_text(str(encoding.seconds))
    return float(record.read_text())


def print_tables(cells):
    for table in report.tables(cells):
        columns = table["columns"]
        titles = [f"{column['level']}, {column['sentences']}" for column in columns]
        print()
        print_header(table["title"], *titles)
        for label, row in table["rows"]:
            values = [f"{cell['value']} [{cell['low']}, {cell['high']}]" for cell in row]
            print_row(label, *values)
        if table["shares"]:
            chances = [f"{column['chance']} ({column['candidates']:.0f})" for column in columns]
            print_row("Chance (candidates)", *chances)


def first_guesses(method, articles):
    """For each cited picture: whether the method's best sentence is right, and the number of its article."""
    scorer = load_aligner(method, articles).scores
    hits = []
    homes = []
    for number, article in enumerate(articles):
        right = pair_mask(article, article.matched).T  # [picture, sentence]
        cited = right.any(axis=1)
        scores = scorer(article).T[cited]
        every_sentence = np.ones_like(right[cited])
        hits.extend(top_k(scores, right[cited], every_sentence, 1)[0])
        homes += [number] * cited.sum()
    return np.array(hits), np.array(homes)


def print_leads(articles):
    """Image to sentence within a section, paired by picture."""
    ours, homes = first_guesses("enrich", articles)
    for method in (*USUAL_METHODS, TEXT_ONLY):
        if method == "enrich":
            continue
        theirs, _ = first_guesses(method, articles)
        low, high = mean_interval(100 * (ours - theirs), homes)
        print(f"Top-1 against {LABELS[method]}: {ours.mean() / theirs.mean():.2f}x, {low:+.1f} to {high:+.1f} points")


def print_screening(sections, articles):
    """How many true pairs of a paragraph and a picture are in the best fifth of their section's pairs."""
    scores = score_pairs(sections)
    found = []
    homes = []
    for number, article in enumerate(articles):
        paragraphs = [sentence.paragraph for sentence in article.sentences]
        pairs = set(product(paragraphs, article.images))
        best_first = sorted(pairs, key=lambda pair: (-scores[pair], pair))
        first_fifth = best_first[: len(pairs) // 5]
        true_pairs = {(paragraphs[row], article.images[column]) for row, column in article.matched}
        found += [pair in first_fifth for pair in true_pairs]
        homes += [number] * len(true_pairs)
    low, high = share_interval(np.array(found, float), np.array(homes))
    print(f"Screening: {np.mean(found):.1%} [{low:.1%}, {high:.1%}] of {len(found)} true pairs in the first fifth")


def main():
    sections = []
    articles = []
    other_seconds = 0
    for book in load_books(TEST):
        positions = scorable_articles(book, SECTIONS_PER_BOOK)
        sections += book.sections.filter(position__in=positions)
        read_figures(sections)
        with cpu_timer() as reading:
            articles += load_articles(book, positions, scoring=True)
        other_seconds += reading.seconds
    encoding = encoding_seconds(articles)
    vectors_before = Vector.objects.count()
    with cpu_timer() as evaluating:
        result = evaluate(articles, USUAL_METHODS, ["original"])
    other_seconds += evaluating.seconds

    print({key: result[key] for key in ("articles", "sentences", "pictures", "matches")})
    print_tables(result["cells"])
    together = 1 + other_seconds / encoding
    print(f"\nEncoding: {encoding:.0f} CPU s. All else: {other_seconds:.1f} CPU s. Together {together:.3f}x")
    print(f"Vectors made after the encoding: {Vector.objects.count() - vectors_before}")
    print_leads(articles)
    print_screening(sections, articles)


if __name__ == "__main__":
    main()

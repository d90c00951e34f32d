"""How often a picture gets a sentence: in text that cites it, and in text from elsewhere.

python -m benchmarks.alignment_none          # on the sample of two books that nothing was tuned on
python -m benchmarks.alignment_none --fit    # on the tuning books, after fitting the weights and writing them out

A short article is one to six consecutive sentences of a section.
"""

import json
import random
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.alignment import SECTIONS_PER_BOOK
from benchmarks.alignment_labels import read_figures
from benchmarks.openstax_books import TEST, TUNING, load_books
from benchmarks.tools import option_parser, print_header, print_row

# isort: split
from enrich_site.progress import TerminalProgress
from retrieval.alignment import joint, relatedness
from retrieval.alignment.aligners import chooser
from retrieval.alignment.aligners.enrich import EnrichAligner
from retrieval.alignment.articles import Article
from retrieval.alignment.metrics import share_interval
from retrieval.alignment.sources import load_articles, scorable_articles, with_captions

SHORT = range(1, 7)
CITING = "cites the picture"
SAME_BOOK = "another section"
OTHER_BOOK = "another book"
ALIGNERS = [("enrich", "original"), ("enrich", ""), ("clip", ""), ("sbert", "original")]


class Case(NamedTuple):
    article: Article  # with one picture
    text: str  # where its sentences come from
    is_short: bool
    home: int  # the picture's section


def excerpt(section, picture, length, row, generator):
    """An article of `length` sentences around a row, or of the whole section if `length` is None."""
    if length is None:
        return Article(section.title, section.sentences, [picture], language=section.language)
    first = min(row - generator.randrange(length), len(section.sentences) - length)
    return Article(section.title, section.sentences[max(first, 0) :][:length], [picture], language=section.language)


def make_cases(books):
    """For each true pair and each length: the citing text, and two texts that the picture is foreign to."""
    generator = random.Random(0)
    sections = []
    for number, book in enumerate(books):
        sections += [(number, section) for section in book]
    cases = []
    for home, (number, section) in enumerate(sections):
        for row, column in sorted(section.matched):
            picture = section.pictures[column]
            foreign = {SAME_BOOK: [], OTHER_BOOK: []}
            for other_number, other in sections:
                if picture.image not in other.images:
                    foreign[SAME_BOOK if other_number == number else OTHER_BOOK].append(other)
            for length in (*SHORT, None):
                cases.append(Case(excerpt(section, picture, length, row, generator), CITING, bool(length), home))
                for text, others in foreign.items():
                    other = generator.choice(others)
                    article = excerpt(other, picture, length, generator.randrange(len(other.sentences)), generator)
                    cases.append(Case(article, text, bool(length), home))
    return cases


def fit(cases):
    """Logistic regressions on the short articles, in which related and unrelated pictures weigh the same."""
    cases = [case for case in cases if case.is_short and case.article.captions[0]]
    compare = EnrichAligner([case.article for case in cases], TerminalProgress()).similarities
    leads = [joint.leads(compare(case.article)) for case in cases]
    is_related = [case.text == CITING for case in cases]
    fitted = {}
    for names in (["pixels"], ["caption"], ["caption", "pixels"]):
        table = []
        for lead in leads:
            table.append([lead[name][0] for name in names])
        model = LogisticRegression(class_weight="balanced").fit(table, is_related)
        values = np.append(model.intercept_, model.coef_).astype(float).round(2).tolist()
        fitted["+".join(names)] = dict(zip(["intercept", *names], values, strict=True))
    relatedness.WEIGHTS.update(fitted)
    Path(relatedness.__file__).with_suffix(".json").write_text(json.dumps(fitted, indent=2) + "\n")


def print_shares(cases):
    columns = list(product((True, False), (CITING, SAME_BOOK, OTHER_BOOK)))
    titles = [f"{'Short' if is_short else 'Whole section'}, {text}" for is_short, text in columns]
    print_header("", *titles)
    homes = np.array([case.home for case in cases])
    for method, caption_set in ALIGNERS:
        articles = with_captions([case.article for case in cases], caption_set)
        choose = chooser(method, articles, TerminalProgress())
        has_sentence = np.array([choose(article).chosen.any() for article in articles], float)
        cells = []
        for column in columns:
            among = np.array([(case.is_short, case.text) == column for case in cases])
            low, high = share_interval(has_sentence[among], homes[among])
            cells.append(f"{100 * has_sentence[among].mean():.0f} [{100 * low:.0f}, {100 * high:.0f}]")
        print_row(f"{method}, captions: {caption_set or 'none'}", *cells)


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    folders = TUNING if options.fit else TEST
    sample = None if options.fit else SECTIONS_PER_BOOK
    books = []
    for book in load_books(folders):
        positions = scorable_articles(book, sample)
        read_figures(book.sections.filter(position__in=positions))
        books.append(load_articles(book, positions, scoring=True))
    cases = make_cases(books)
    if options.fit:
        fit(cases)
    print_shares(cases)


if __name__ == "__main__":
    main()

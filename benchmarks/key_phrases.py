"""How well key phrases find the terms that authors marked, when those marks are hidden.

python -m benchmarks.key_phrases          the figures, on books that took no part in any choice
python -m benchmarks.key_phrases --fit    choose the threshold, and write the weights, on the other books
"""

from benchmarks.scratch import SCRATCH  # noqa: F401
from benchmarks.tools import OPENSTAX, SHARED, cpu_timer, option_parser, print_header, print_row

# isort: split
import json
import math
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from retrieval.books.concepts import distinct, plain_form
from retrieval.books.keyphrases import WEIGHTS_FILE, best_phrases, key_phrases, term_chances
from retrieval.books.outline import cut
from retrieval.books.phrase_features import Candidates
from retrieval.books.phrase_occurrences import tokens_of
from retrieval.books.terms import headings_of, marked_terms
from retrieval.readers.formats import open_books
from retrieval.text.cues import Cues, cues_for

TUNING = ("business-ethics", "entrepreneurship", "physics")
TEST = ("psychology", "us-history")
SPANISH = SHARED / "data/spanish-bench/sections.json"
LESSON_LENGTH = 8  # subsections
SHARE_OF_NON_TERMS = 0.1  # that the fit sees
# One book marks every person and firm for its index. At full weight, any name in passing would be a key phrase.
WEIGHT_OF_NAMES = 0.25
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5)


@dataclass
class MarkedBook:
    """Each list has one item for each subsection."""

    titles: list
    texts: list
    terms: list
    language: str

    @property
    def with_terms(self):
        return [index for index, terms in enumerate(self.terms) if terms]

    def lessons(self):
        """The book in short pieces, each of which knows nothing of the others."""
        for start in range(0, len(self.texts), LESSON_LENGTH):
            piece = slice(start, start + LESSON_LENGTH)
            yield MarkedBook(self.titles[piece], self.texts[piece], self.terms[piece], self.language)

    def candidates(self, with_cues=True):
        return Candidates(self.titles, self.texts, self.language, cues_for(self.language) if with_cues else Cues())


@dataclass
class Tally:
    hits: int = 0
    phrases: int = 0
    terms: int = 0
    subsections: int = 0

    def add(self, book, phrases_by_subsection):
        for index, phrases in phrases_by_subsection.items():
            terms = book.terms[index]
            # A phrase that is a term too counts once in the joined list.
            joined = distinct(terms + phrases, book.language)
            self.hits += len(terms) + len(distinct(phrases, book.language)) - len(joined)
            self.phrases += len(phrases)
            self.terms += len(terms)
            self.subsections += 1

    def print(self, label):
        f1 = 2 * self.hits / (self.phrases + self.terms)
        shares = [f"{share:.1%}" for share in (self.hits / self.phrases, self.hits / self.terms, f1)]
        print_row(label, *shares, f"{self.phrases / self.subsections:.1f}")


def read_book(path, language="en"):
    subsections = []
    with open_books(path) as [manuscript]:
        for section in cut(manuscript, manuscript.levels):
            subsections += section.subsections
    headings = headings_of(subsections, language)
    book = MarkedBook([], [], [], language)
    for subsection in subsections:
        terms = subsection.given_concepts or marked_terms(subsection, headings)
        book.titles.append(subsection.title)
        book.texts.append(subsection.text)
        book.terms.append(distinct(terms, language))
    return book


def examples(book, with_cues, random):
    """The features' names, and the features and labels of all terms and a sample of the other candidates."""
    candidates = book.candidates(with_cues)
    chosen = []
    labels = []
    for index in book.with_terms:
        terms = {tuple(plain_form(word, book.language) for word in tokens_of(term)) for term in book.terms[index]}
        for candidate in candidates.of_text(index):
            is_term = candidates.forms(candidate) in terms
            if is_term or random.random() < SHARE_OF_NON_TERMS:
                chosen.append(candidate)
                labels.append(is_term)
    features = {name: values[chosen] for name, values in candidates.features()}
    return list(features), np.column_stack(list(features.values())), labels


def all_examples(book):
    """The book whole, as a language without cues would show it, and as lessons: one model serves all three."""
    random = np.random.default_rng(0)
    found = [examples(book, True, random), examples(book, False, random)]
    for lesson in book.lessons():
        if lesson.with_terms:
            found.append(examples(lesson, True, random))
    return found


def fitted_weights(example_sets):
    names = example_sets[0][0]
    features = np.vstack([features for _, features, _ in example_sets])
    labels = np.concatenate([labels for _, _, labels in example_sets])
    scaler = StandardScaler().fit(features)
    is_marked_name = labels & (features[:, names.index("at first: name")] > 0)
    model = LogisticRegression(C=0.1, max_iter=500)
    model.fit(scaler.transform(features), labels, sample_weight=np.where(is_marked_name, WEIGHT_OF_NAMES, 1))
    slopes = model.coef_[0] / scaler.scale_
    weights = {"intercept": model.intercept_[0] - slopes @ scaler.mean_ + math.log(SHARE_OF_NON_TERMS)}
    weights.update(zip(names, slopes, strict=True))
    return {name: round(float(weight), 3) for name, weight in weights.items()}


def fit():
    books = {name: read_book(OPENSTAX / name) for name in TUNING}
    examples_by_book = {name: all_examples(book) for name, book in books.items()}
    print_header("Book left out, least chance", "Are terms", "Terms found", "F1", "Phrases a subsection")
    for left_out, book in books.items():
        others = []
        for name in books:
            if name != left_out:
                others += examples_by_book[name]
        candidates = book.candidates()
        chances = term_chances(candidates, fitted_weights(others))
        for threshold in THRESHOLDS:
            tally = Tally()
            tally.add(book, {index: best_phrases(candidates, chances, index, threshold) for index in book.with_terms})
            tally.print(f"{left_out}, {threshold}")
    everything = []
    for example_sets in examples_by_book.values():
        everything += example_sets
    WEIGHTS_FILE.write_text(json.dumps(fitted_weights(everything), indent=2) + "\n", encoding="utf-8")


def as_imported(book):
    return key_phrases(book.titles, book.texts, book.with_terms, book.language)


def by_length(book):
    """One phrase for 80 words, and three to eight, however unlikely."""
    candidates = book.candidates()
    chances = term_chances(candidates, json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))
    phrases = {}
    for index in book.with_terms:
        count = min(8, max(3, book.texts[index].count(" ") // 80))
        phrases[index] = best_phrases(candidates, chances, index, least_chance=0, most=count)
    return phrases


def without_cues(book):
    candidates = book.candidates(with_cues=False)
    chances = term_chances(candidates, json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))
    return {index: best_phrases(candidates, chances, index) for index in book.with_terms}


def report(label, books, find=as_imported):
    tally = Tally()
    for book in books:
        tally.add(book, find(book))
    tally.print(label)


def measure():
    books = [read_book(OPENSTAX / name) for name in TEST]
    lessons = []
    for book in books:
        lessons += book.lessons()
    print_header("Text", "Are terms", "Terms found", "F1", "Phrases a subsection")
    with cpu_timer() as spent:
        report("Both books", books)
    for name, book in zip(TEST, books, strict=True):
        report(name, [book])
    report("Both, one phrase for 80 words", books, by_length)
    report("Both, without cue words", books, without_cues)
    report(f"Both, cut into lessons of {LESSON_LENGTH} subsections", lessons)
    report("Spanish physics", [read_book(SPANISH, "es")])
    print(f"Both books take {spent.seconds:.1f} CPU seconds.")


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("--fit", action="store_true")
    if parser.parse_args().fit:
        fit()
    else:
        measure()

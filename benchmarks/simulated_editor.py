"""What Curate learns from a SIMULATED editor, who wants exactly the authors' pictures.

python -m benchmarks.simulated_editor [--tune]

In the first third of a book's sampled sections, the editor accepts the authors' pictures, searching for those that
were not suggested, and rejects every other suggestion. The other two thirds are scored with and without learning.
Both times the accepted pictures are out of the pool, and out of what is wanted. One book's figures share a style,
which flatters learning. Every bank here is one collection, so nothing is learned from collections.

--tune tries other settings on the tuning books, with each third of a book as the editor's in turn.
"""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.retrieval_data import Benchmark, the_bank, tuning_sections, web_benchmark, without_captions
from benchmarks.tools import option_parser, print_header, print_row

# isort: split
from assignment.curation.scores import shifted
from assignment.learning import correction
from assignment.learning.correction import CANDIDATES_CORRECTED, DEFAULTS, Example, Outcome, Pictures
from assignment.runs.budgets import free_units
from assignment.solver.choice import choose
from assignment.solver.sections import ScoredSection
from assignment.solver.systems import free_candidates
from retrieval.encoders.registry import find_encoder
from retrieval.encoders.store import image_vectors
from retrieval.ranking.bank import Bank
from retrieval.ranking.evaluation import gold_of
from retrieval.ranking.methods import DEFAULT_METHOD
from retrieval.ranking.scoring import score_sections, subsections_of

TUNING = ("business-ethics", "entrepreneurship", "physics")
TEST = ("psychology", "us-history", "introductory-statistics-bundle")
BANKS = {"described": True, "pixels": False}  # whether it has captions
SECTIONS_PER_BOOK = 36
RESAMPLES = 2000
TRIED = {
    "look_spread": (0, 0.4, 1.0, 1.5),
    "subject_spread": (0, 0.5, 1.5, 2.5),
    "choosiness_spread": (0, 0.25, 1.0),
    "passed_over_weight": (0, 0.1, 1.0),
    "trust": (0.25, 0.75, 1.0),
}
# The columns of a section's counts.
HITS, PLACED, WANTED, FIRST_HITS, ILLUSTRATED = range(5)


@dataclass
class ScoredBook:
    sections: list  # of `SectionCandidates`
    gold: list  # [section][subsection]: the hashes of the authors' pictures
    bank: Bank
    vectors: np.ndarray  # [picture of the bank, dimension]


def scored_book(sections, bank, gold):
    """`gold` has the hashes of the authors' pictures, by the subsection's key."""
    candidates = []
    wanted = []
    for section, shortlist in zip(sections, score_sections(sections, bank, DEFAULT_METHOD), strict=True):
        candidates.append(free_candidates(ScoredSection(shortlist, free_units(section))))
        wanted.append([gold.get(one.key, set()) for one in section.subsections.all()])
    return ScoredBook(candidates, wanted, bank, image_vectors(find_encoder(), bank.images))


def decisions_in(book, edited):
    """(picture, chance, outcome) for all that the editor does in the sections at these indexes."""
    suggestions = choose(book.sections)
    decisions = []
    for index in edited:
        for unit, subsection in enumerate(book.sections[index].subsections):
            chances = {option.image: option.value for option in subsection.options}
            outcomes = {option.image: Outcome.REJECTED for option in suggestions[index] if option.unit == unit}
            outcomes.update(dict.fromkeys(sorted(book.gold[index][unit]), Outcome.TAKEN))
            if outcomes:
                for option in subsection.options[:CANDIDATES_CORRECTED]:
                    outcomes.setdefault(option.image, Outcome.PASSED_OVER)
            decisions += [(image, chances.get(image, 0), outcome) for image, outcome in outcomes.items()]
    return decisions


def best_candidates(section):
    """The hashes of those that get a shift of their own."""
    images = set()
    for subsection in section.subsections:
        images.update(option.image for option in subsection.options[:CANDIDATES_CORRECTED])
    return images


def learned_shifts(book, decisions, settings):
    """Each picture's shift, by hash, and that of all. Only candidates and decided pictures are known, as in Curate."""
    images = {image for image, _, _ in decisions}
    images = sorted(images.union(*map(best_candidates, book.sections)))
    places = [book.bank.index[image] for image in images]
    pictures = Pictures(book.vectors[places], [book.bank.captions[at] for at in places], [0] * len(places))
    row_of = {image: row for row, image in enumerate(images)}
    examples = [Example(row_of[image], chance, outcome) for image, chance, outcome in decisions]
    taste = correction.taste(pictures, examples, settings)
    return dict(zip(images, taste, strict=True)), correction.choosiness(examples, book.sections[0].fits, settings)


def corrected(section, shifts, level, accepted):
    """The section's candidates with shifted chances, and without the accepted pictures."""
    best = best_candidates(section)
    subsections = []
    for subsection in section.subsections:
        options = []
        for option in subsection.options:
            shift = shifts.get(option.image, 0) if option.image in best else 0
            options.append(option._replace(value=shifted(option.value, shift + level)))
        options.sort(key=lambda option: -option.value)
        subsections.append(replace(subsection, options=options))
    return replace(section, subsections=subsections, unavailable=frozenset(accepted))


def counts_of(book, ahead, accepted, shifts, level):
    """[section, count] for the sections at the indexes `ahead`."""
    sections = [corrected(book.sections[index], shifts, level, accepted) for index in ahead]
    counts = np.zeros((len(ahead), 5))
    for row, index, section, chosen in zip(counts, ahead, sections, choose(sections), strict=True):
        gold = [images - accepted for images in book.gold[index]]
        row[HITS] = sum(option.image in gold[option.unit] for option in chosen)
        row[PLACED] = len(chosen)
        row[WANTED] = sum(map(len, gold))
        for subsection, images in zip(section.subsections, gold, strict=True):
            in_pool = [option.image for option in subsection.options if option.image not in accepted]
            row[ILLUSTRATED] += bool(images)
            row[FIRST_HITS] += not images.isdisjoint(in_pool[:1])
    return counts


def simulate(book, third, all_settings):
    """The number of decisions, the counts without learning, and the counts with each of the settings."""
    total = len(book.sections)
    edited = range(third * total // 3, (third + 1) * total // 3)
    ahead = [index for index in range(total) if index not in edited]
    decisions = decisions_in(book, edited)
    accepted = {image for image, _, outcome in decisions if outcome == Outcome.TAKEN}
    learned = [counts_of(book, ahead, accepted, *learned_shifts(book, decisions, one)) for one in all_settings]
    decided = sum(outcome != Outcome.PASSED_OVER for _, _, outcome in decisions)
    return decided, counts_of(book, ahead, accepted, {}, 0), learned


def f1_and_p_at_1(counts):
    """[..., 2] in per cent, from counts [..., section, count]."""
    sums = counts.sum(axis=-2)
    f1 = 2 * sums[..., HITS] / (sums[..., PLACED] + sums[..., WANTED])
    return 100 * np.stack([f1, sums[..., FIRST_HITS] / sums[..., ILLUSTRATED]], axis=-1)


def print_comparison(name, bank, decided, without, learned):
    """The intervals are paired, and resample sections."""
    drawn = np.random.default_rng(0).integers(len(without), size=(RESAMPLES, len(without)))
    lows, highs = np.nanpercentile(f1_and_p_at_1(learned[drawn]) - f1_and_p_at_1(without[drawn]), [2.5, 97.5], axis=0)
    cells = []
    for before, after, low, high in zip(f1_and_p_at_1(without), f1_and_p_at_1(learned), lows, highs, strict=True):
        cells += [f"{before:.1f} to {after:.1f}", f"{after - before:+.1f} [{low:+.1f}, {high:+.1f}]"]
    print_row(name, bank, decided, len(without), *cells)


def books_of(folders, web_half, has_captions):
    """These OpenStax books, and the half of the web benchmark that the method `web_half` gives."""
    bank = the_bank() if has_captions else without_captions(the_bank())
    samples = tuning_sections(SECTIONS_PER_BOOK)
    books = {}
    for folder in folders:
        places = gold_of(samples[folder], bank)
        gold = {}
        for subsection in subsections_of(samples[folder]):
            gold[subsection.key] = {bank.images[at] for at in places.get(subsection.pk, ())}
        books[folder] = scored_book(samples[folder], bank, gold)
    web = web_benchmark()
    books["web"] = scored_book(web_half(web), web.bank if has_captions else without_captions(web.bank), web.gold)
    return books


def report():
    print_header("Book", "Bank", "Decisions", "Sections scored", "F1", "Change", "P@1", "Change")
    for bank, has_captions in BANKS.items():
        outcomes = {}
        for name, book in books_of(TEST, Benchmark.second_half, has_captions).items():
            decided, without, [learned] = simulate(book, 0, [DEFAULTS])
            outcomes[name] = (decided, without, learned)
            print_comparison(name, bank, decided, without, learned)
        decided, without, learned = zip(*(outcomes[name] for name in TEST), strict=True)
        print_comparison("the three OpenStax books", bank, sum(decided), np.vstack(without), np.vstack(learned))


def tune():
    tried = {"the defaults": DEFAULTS}
    for name, values in TRIED.items():
        for value in values:
            tried[f"{name} {value}"] = replace(DEFAULTS, **{name: value})
    gains = []  # [case, settings, measure]
    for has_captions in BANKS.values():
        for book in books_of(TUNING, Benchmark.first_half, has_captions).values():
            for third in range(3):
                _, without, learned = simulate(book, third, tried.values())
                gains.append(f1_and_p_at_1(np.array(learned)) - f1_and_p_at_1(without))
    print_header("Settings", "Mean change in F1", "In P@1")
    for name, (f1, p_at_1) in zip(tried, np.mean(gains, axis=0), strict=True):
        print_row(name, f"{f1:+.2f}", f"{p_at_1:+.2f}")


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("--tune", action="store_true")
    if parser.parse_args().tune:
        tune()
    else:
        report()

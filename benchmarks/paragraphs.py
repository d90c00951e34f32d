"""How often the authors' own pictures are put after the paragraph that they follow in the book.

python -m benchmarks.paragraphs          # on two books that nothing was tuned on
python -m benchmarks.paragraphs --fit    # on each tuning book under weights fitted without it; writes the weights

Each picture is given its subsection. Subsections of one paragraph are left out, and a picture that opens its
subsection counts as belonging to the first paragraph.
"""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.alignment_labels import read_figures
from benchmarks.openstax_books import TEST, TUNING
from benchmarks.retrieval_data import the_bank, tuning_sections
from benchmarks.tools import cpu_timer, option_parser, print_header, print_row

# isort: split
from retrieval.alignment import logit, paragraphs
from retrieval.alignment.metrics import mean_interval, share_interval
from retrieval.alignment.paragraphs import ParagraphFinder
from retrieval.models.books import Subsection
from retrieval.ranking.scoring import score_sections
from retrieval.ranking.shortlist import Shortlist

CAPTION_SETS = {"captions": "original", "pixels": ""}  # by the model that each is fitted on
SHRINKAGE = 3


class Case(NamedTuple):
    subsection: Subsection
    shortlist: Shortlist
    images: list[str]
    right: list[int]  # each picture's paragraph


def make_cases(sections, bank):
    """The illustrated subsections, with shortlists that hold the whole bank."""
    read_figures(sections)
    cases = []
    shortlists = score_sections(sections, bank, "enrich", candidates=len(bank))
    for section, shortlist in zip(sections, shortlists, strict=True):
        for subsection in section.subsections.all():
            figures = subsection.figures.select_related("entry")
            figures = [figure for figure in figures if figure.entry.image_id in bank.index]
            if figures and len(subsection.paragraphs.all()) > 1:
                images = [bank.images[bank.index[figure.entry.image_id]] for figure in figures]
                cases.append(Case(subsection, shortlist, images, [max(figure.place - 1, 0) for figure in figures]))
    return cases


def by_best_passage(case):
    """The baseline, which the paper's systems use: the paragraph that holds most of the best passage."""
    phrases = case.shortlist.phrases
    rows = []
    for row, phrase in enumerate(phrases):
        if phrase.subsection == case.subsection.position and phrase.paragraph >= 0:
            rows.append(row)
    found = []
    for image in case.images:
        best = case.shortlist.sim[rows, case.shortlist.images.index(image)].argmax()
        found.append(phrases[rows[best]].paragraph)
    return found


def by_finder(finder, cases):
    found = []
    for case in cases:
        found += [reason.paragraph for reason in finder.find(case.subsection, case.shortlist, case.images)]
    return found


def fit(cases, bank):
    finder = ParagraphFinder("en", bank)
    choices = []
    for case in cases:
        cues = finder.evidence(case.subsection, case.shortlist, case.images).cues
        right = np.arange(len(case.subsection.paragraphs.all()))[:, None] == case.right
        choices += logit.choices_of(cues, right)
    return logit.fit(choices, dict.fromkeys(cues, 0), SHRINKAGE)


def held_out(books, bank):
    """Each book's paragraphs under weights fitted on the others."""
    found = []
    for left_out in books:
        others = []
        for book in books:
            if book is not left_out:
                others += book
        weights = dict.fromkeys(CAPTION_SETS, fit(others, bank))
        found += by_finder(ParagraphFinder("en", bank, weights), left_out)
    return found


def print_rows(model, cases, found):
    right = []
    baseline = []
    homes = []
    for case in cases:
        right += case.right
        baseline += by_best_passage(case)
        homes += [case.subsection.section_id] * len(case.right)
    homes = np.array(homes)
    baseline_misses = np.abs(np.subtract(baseline, right))
    misses = np.abs(np.subtract(found, right))
    cells = []
    for allowed in (0, 1):
        for distances in (baseline_misses, misses):
            hits = (distances <= allowed).astype(float)
            low, high = share_interval(hits, homes)
            cells.append(f"{100 * hits.mean():.1f} [{100 * low:.1f}, {100 * high:.1f}]")
    low, high = mean_interval(100.0 * (misses == 0) - 100.0 * (baseline_misses == 0), homes)
    print_row(model, len(right), *cells, f"{low:+.1f} to {high:+.1f}")


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    sections = tuning_sections()
    fitted = {}
    print_header("", "Pictures", "Exact: best passage", "Ours", "Within one: best passage", "Ours", "Gain, exact")
    for model, caption_set in CAPTION_SETS.items():
        bank = the_bank(caption_set)
        books = [make_cases(sections[folder], bank) for folder in (TUNING if options.fit else TEST)]
        cases = [case for book in books for case in book]
        if options.fit:
            fitted[model] = fit(cases, bank)
            print_rows(model, cases, held_out(books, bank))
            continue
        with cpu_timer() as finding:
            found = by_finder(ParagraphFinder("en", bank), cases)
        print_rows(model, cases, found)
        print(f"{len(cases)} subsections in {finding.seconds:.1f} CPU s")
    if options.fit:
        Path(paragraphs.__file__).with_suffix(".json").write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()

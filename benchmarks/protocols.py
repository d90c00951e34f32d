"""How many answers the short protocol asks for a section, against the paper's, with the paper's four systems.

    python -m benchmarks.protocols [--save benchmarks/overlap.json]

It runs the systems on sections of OpenStax books (about 2.5 CPU seconds each), as the paper's own files do not say
which pictures were the same. `--save` keeps the sections' pictures, as numbers, to simulate from.
"""

import json
import random
from pathlib import Path

import numpy as np

from benchmarks.openstax_books import TEST, TUNING, load_books
from benchmarks.tools import SHARED, option_parser, print_header, print_row

# isort: split
from annotation.rating.short_protocol import LOCAL_RELEVANCE, RELEVANT, Placed, paper_answer_count, plan_section
from annotation.results.released import QUESTIONS, read_ratings
from annotation.tasks.quality import count_words
from assignment.runs.assign import assign
from assignment.runs.plan import Plan

SYSTEMS = ("gold", "local", "global", "joint")
SECTIONS_PER_BOOK = 5
RESAMPLES = 2000
ASKED = list(QUESTIONS.values())


def relevant_share():
    """Of the pictures in the paper's ratings, those that were called relevant to their subsection."""
    answers = []
    for file in read_ratings(SHARED / "data/ratings"):
        for page in file.pages:
            answers += [value for (_, question), value in page.answers.items() if question == LOCAL_RELEVANCE]
    return answers.count(RELEVANT) / len(answers)


def run_sections():
    """Sections that have a figure, drawn equally from each book. The bank is all these books' figures."""
    books = load_books(TUNING + TEST)
    collections = [book.collection.slug for book in books]
    generator = random.Random(0)
    for book in books:
        illustrated = book.sections.filter(subsections__figures__isnull=False).distinct().order_by("position")
        sections = generator.sample(list(illustrated), SECTIONS_PER_BOOK)
        plan = Plan(SYSTEMS, [section.key for section in sections], budget="gold", collections=collections)
        runs = assign(book, plan)
        for section in sections:
            yield describe(section, runs)


def describe(section, runs):
    """The section's words, and each system's pictures as [subsection, picture], both numbered from 0."""
    subsections = list(section.subsections.all())
    numbers = {}
    systems = {}
    for run in runs:
        placements = run.placements.filter(subsection__section=section).order_by("subsection__position", "position")
        systems[run.system.method] = [
            [subsections.index(placement.subsection), numbers.setdefault(placement.image_id, len(numbers))]
            for placement in placements
        ]
    words = sum(count_words(paragraph.html) for subsection in subsections for paragraph in subsection.paragraphs.all())
    return {"book": section.book.slug, "section": section.key, "words": words, "systems": systems}


def count(section, share):
    """What each protocol asks on this section, if this share of its pictures is relevant."""
    pictures = {}
    for system, own in section["systems"].items():
        pictures[system] = [Placed(subsection, str(number)) for subsection, number in own]
    plan = plan_section(pictures, ASKED)
    looks = sum(len({offer.picture for offer in picture_set.offers}) for picture_set in plan.sets)
    short = plan.answer_count(share)
    return {
        "shown": sum(len(own) for own in pictures.values()),
        "different": len({card.image for card in plan.cards}),
        "paper": paper_answer_count(pictures, ASKED),
        "by picture": short,
        "by set": short - looks + len(plan.set_fields),
    }


def without_overlap(section):
    systems = {}
    for system, own in section["systems"].items():
        systems[system] = [[subsection, f"{system} {number}"] for subsection, number in own]
    return {"systems": systems}


def share_of_paper(counts, name):
    """The mean count, and its share of the paper's with a 95% interval from resampling sections."""
    short = np.array([each[name] for each in counts])
    paper = np.array([each["paper"] for each in counts])
    drawn = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    low, high = np.percentile(short[drawn].sum(axis=1) / paper[drawn].sum(axis=1), [2.5, 97.5])
    return f"{short.mean():.1f}: {short.sum() / paper.sum():.1%} ({low:.1%} to {high:.1%})"


def report(sections):
    paper_share = relevant_share()
    counts = [count(section, paper_share) for section in sections]
    for name in ("shown", "different", "paper"):
        print(f"{name}: {np.mean([each[name] for each in counts]):.1f} a section, over {len(counts)} sections")
    print_header("Relevant to the subsection", "An answer for each picture in a set", "An answer for each set")
    for share in (0, paper_share, 1):
        counts = [count(section, share) for section in sections]
        print_row(f"{share:.0%}", share_of_paper(counts, "by picture"), share_of_paper(counts, "by set"))
    counts = [count(without_overlap(section), paper_share) for section in sections]
    title = f"{paper_share:.0%}, if no two systems shared a picture"
    print_row(title, share_of_paper(counts, "by picture"), share_of_paper(counts, "by set"))


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--save", type=Path, help="Where to write the sections' pictures, as JSON.")
    options = parser.parse_args()

    sections = list(run_sections())
    report(sections)
    if options.save:
        options.save.write_text("[\n" + ",\n".join(json.dumps(section) for section in sections) + "\n]\n")


if __name__ == "__main__":
    main()

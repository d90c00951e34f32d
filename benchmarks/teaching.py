"""How often text that teaches is ruled out, how often other text is, and what the rule on names strikes out.

python -m benchmarks.teaching
"""

import random
import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.retrieval_data import BOOKS, the_bank, tuning_sections
from benchmarks.tools import SHARED, cpu_timer, print_header, print_row, read_rows

# isort: split
from retrieval.books.importing import import_books
from retrieval.books.queries import current_books, get_book
from retrieval.books.store import store_book
from retrieval.encoders.registry import find_encoder, sentence_encoder_for
from retrieval.encoders.store import image_vectors
from retrieval.models.books import Subsection
from retrieval.ranking.evaluation import gold_of
from retrieval.ranking.names import FEATURES, name_features, shows_another_person
from retrieval.ranking.portraits import portrait_chances
from retrieval.ranking.scoring import subsections_of
from retrieval.ranking.teaching import RULED_OUT, teaching_chances
from retrieval.readers.structure import Block, Levels, Manuscript
from retrieval.text.plain import one_line

# What the books set aside, by its heading. Their summaries and glossaries teach, and are in no group.
HEADINGS = {
    "Objectives": re.compile(r"(?i)objectives"),
    "Exercises": re.compile(r"(?i)questions|problems|homework|practice|multiple choice|short answer|check your"),
    "References": re.compile(r"(?i)references|suggested resources|endnotes"),
}
PREFACE = "Prefaces"
SAMPLE = 10  # of each group, from each book
MOST_BLOCKS = 8


def illustrated(sections) -> list[Subsection]:
    return [subsection for subsection in subsections_of(sections) if subsection.figures.exists()]


def illustrated_half(folder: str, slug: str) -> list[Subsection]:
    """The illustrated subsections in the first half of a benchmark's sections."""
    if not current_books().filter(slug=slug).exists():
        import_books(SHARED / "data" / folder / "sections.json", slug)
    sections = list(get_book(slug).sections.all())
    half = sections[: len(sections) // 2]
    keys = {row["subsection"] for row in read_rows(SHARED / "data" / folder / "gold.csv")}
    return [subsection for subsection in subsections_of(half) if subsection.key in keys]


def parts_set_aside(slug: str) -> dict[str, list[tuple[str, str, list[Block]]]]:
    """For each group, the book's parts in it as (their section's title, their own title, their paragraphs)."""
    parts = defaultdict(list)
    section_title = ""
    paragraphs: list[Block] = []
    for values in get_book(slug).full_text.blocks:
        block = Block(**values)
        if block.kind == "heading":
            title = one_line(block.html)
            if block.level <= 2:
                section_title = title
            paragraphs = []
            group = _group(section_title, title)
            if group and not block.teaching:
                parts[group].append((section_title, title, paragraphs))
        elif block.teaching:
            paragraphs = []
        elif block.kind in ("text", "list"):
            paragraphs.append(replace(block, teaching=True, key=""))
    return parts


def _group(section_title: str, title: str) -> str:
    if section_title == "Preface":
        return PREFACE
    for group, pattern in HEADINGS.items():
        if pattern.search(title):
            return group
    return ""


def other_text(slugs, group: str, with_headings: bool) -> list[Subsection]:
    """A sample of a group, stored as if it were teaching text. Without its heading, a part has its section's."""
    blocks = []
    for slug in slugs:
        parts = [part for part in parts_set_aside(slug)[group] if part[2]]
        random.Random(0).shuffle(parts)
        for section_title, title, paragraphs in parts[:SAMPLE]:
            heading = title if with_headings else section_title
            blocks.append(Block("heading", heading, level=2))
            blocks.extend(paragraphs[:MOST_BLOCKS])
    manuscript = Manuscript(group, blocks, "json", bytes, levels=Levels(1, 2, 3), language="en")
    book = store_book(manuscript, f"{group}-{slugs[0]}-{with_headings}".lower()).book
    return subsections_of(list(book.sections.all()))


def teaching_cases() -> dict[str, list[Subsection]]:
    """Settings were chosen on every other book and on the first halves."""
    sections = tuning_sections()
    cases = {}
    for name, folders in (("tuning books", list(BOOKS)[::2]), ("other books", list(BOOKS)[1::2])):
        cases[f"Illustrated, {name}"] = []
        for folder in folders:
            cases[f"Illustrated, {name}"] += illustrated(sections[folder])
        slugs = [BOOKS[folder] for folder in folders]
        for group in (*HEADINGS, PREFACE):
            cases[f"{group}, {name}"] = other_text(slugs, group, with_headings=True)
        for group in ("Objectives", "Exercises"):
            cases[f"{group} under a topic's heading, {name}"] = other_text(slugs, group, with_headings=False)
    for folder, slug in (("web-bench", "web"), ("spanish-bench", "spanish")):
        cases[f"Illustrated, {slug}, first half"] = illustrated_half(folder, slug)
    return cases


def report_teaching() -> None:
    print_header("Subsections", "Number", "Ruled out")
    for name, subsections in teaching_cases().items():
        encoder = sentence_encoder_for(["es" if "spanish" in name else "en"])
        chances = teaching_chances(subsections, encoder)
        print_row(name, len(chances), (chances < RULED_OUT).sum())


def report_names() -> None:
    """Each feature's mean for the authors' pictures and for all others, on the tuning sections."""
    bank = the_bank()
    encoder = find_encoder()
    portraits = portrait_chances(image_vectors(encoder, bank.images), encoder)
    own = []
    others = []
    for sections in tuning_sections().values():
        subsections = subsections_of(sections)
        gold = gold_of(sections, bank)
        everything = np.tile(np.arange(len(bank)), (len(subsections), 1))
        with cpu_timer() as spent:
            features = name_features(subsections, everything, bank.captions, "en", portraits)
        for subsection, rows in zip(subsections, features, strict=True):
            is_own = np.isin(everything[0], list(gold.get(subsection.pk, [])))
            own.append(rows[is_own])
            others.append(rows[~is_own])
    print(f"\nThe last book: {everything.size} pairs in {spent.seconds:.1f} CPU s\n")
    print_header("Pictures", "Number", "Struck out", *FEATURES)
    for name, parts in (("The authors'", own), ("All others", others)):
        rows = np.concatenate(parts)
        print_row(name, len(rows), shows_another_person(rows).sum(), *(f"{mean:.3f}" for mean in rows.mean(axis=0)))


if __name__ == "__main__":
    report_teaching()
    report_names()

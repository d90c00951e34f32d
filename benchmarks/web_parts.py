"""The web benchmark's book in parts of about 3,000 words, each a book of its own. It imports none of Enrich."""

import json
import math

from benchmarks.tools import SHARED

WEB_BENCH = SHARED / "data/web-bench"
WORDS = 3000


def words_in(subsection):
    return sum(len(paragraph.split()) for paragraph in subsection["paragraphs"])


def parts_of_half(half):
    """Book JSONs from the "first" or "second" half of the sections, in reading order. No part crosses a section."""
    sections = json.loads((WEB_BENCH / "sections.json").read_bytes())["sections"]
    middle = math.ceil(len(sections) / 2)
    parts = []
    for section in sections[:middle] if half == "first" else sections[middle:]:
        for number, subsections in enumerate(_cut(section["subsections"])):
            title = f"Part {section['id']}-{number}"
            parts.append({"title": title, "sections": [section | {"subsections": subsections}]})
    return parts


def _cut(subsections):
    """A part ends where its length comes nearest to `WORDS`."""
    runs = [[]]
    for subsection in subsections:
        so_far = sum(map(words_in, runs[-1]))
        if runs[-1] and so_far + words_in(subsection) / 2 > WORDS:
            runs.append([])
        runs[-1].append(subsection)
    return runs

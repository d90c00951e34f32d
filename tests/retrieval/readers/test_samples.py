"""The real books and the small cases: the check finds nothing unaccounted for, and pandoc reads the same."""

import pytest

from retrieval.readers.audit.check import accounted_for, contents_of
from retrieval.readers.audit.compare import missing
from retrieval.readers.formats import open_books
from retrieval.readers.omissions import UNREAD
from tests.factories.pandoc import PANDOC_FORMATS, pandoc_contents

# {sample: parts of the texts in which pandoc differs from what the book's page shows}
PANDOCS_FAULTS = {
    "formats/word-sample.docx": ["Content table"],  # A table's description for screen readers.
    "formats/voyage-of-life.epub": ["portrait.jpg"],  # The cover, which repeats a figure.
    "formats/wikipedia-mozilla-older-markup.html": ["start"],  # An invisible picture in a <noscript>.
    "word-formula-tracked-deletion/book.docx": ["y=3x"],  # It drops the tracked insertion too.
    # It knows none of these tools' directives and labels, and reads them as text.
    "d2l-directives/book.md": [":label:", ":numref:", ":width:", "_leaf", "400px"],
    "quarto-figures/book.qmd": ["@fig-", "#| label"],
    "src/adding.md": ["{{#include"],
}
UNKNOWN_TO_PANDOC = ["word-strict/book.docx"]


def short_name(path):
    return f"{path.parent.name}/{path.name}"


@pytest.mark.parametrize("pattern", ["data/openstax/*/", "data/formats/*", "cases/*/book.*", "cases/*/*[ns].docx"])
def test_everything_in_the_samples_is_accounted_for(shared, pattern):
    paths = sorted(shared.glob(pattern))
    unread = []
    for path in paths:
        with open_books(path) as books:
            for book in books:
                unread += [(short_name(path), entry.place) for entry in book.lost.entries if entry.what in UNREAD]
    assert paths
    assert unread == []


@pytest.mark.parametrize("suffix", PANDOC_FORMATS)
def test_words_formulas_and_pictures_agree_with_pandoc(shared, suffix):
    samples = [*shared.glob("cases/*/**/*"), *shared.glob("data/formats/*")]
    paths = [path for path in samples if path.suffix.lower() == suffix and short_name(path) not in UNKNOWN_TO_PANDOC]
    differences = []
    for path in sorted(paths):
        theirs = pandoc_contents(path)
        with open_books(path) as [book]:
            only_theirs = missing(theirs, accounted_for(book))
            only_ours = missing(contents_of(book.blocks), theirs)
        found = only_theirs.runs + only_theirs.formulas + only_theirs.pictures
        if theirs.formulas:
            found += only_ours.formulas
        faults = PANDOCS_FAULTS.get(short_name(path), [])
        for each in found:
            if not any(fault in each.text for fault in faults):
                differences.append((short_name(path), each.text))
    assert paths
    assert differences == []

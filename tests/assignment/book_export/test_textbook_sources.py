"""Pictures go into the sources of a textbook without breaking what its tool reads."""

import json

from assignment.book_export.exporting import export_book
from retrieval.bank.store import NewPicture
from retrieval.books.importing import import_books
from retrieval.models.books import Paragraph
from tests.factories.bank import photo, store
from tests.factories.curation import approve

LEAVES = """---
title: Leaves
---

{{< include _flat.qmd >}}

::: {.callout-tip}
Veins branch.
:::

| a |
|---|
| 1 |

: Widths {#tbl-widths}

The end.
"""


def illustrated_book(folder, files, editor, paragraphs):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    book = import_books(folder)[0].book
    for seed, words in enumerate(paragraphs):
        [entry] = store(NewPicture(f"{seed}.jpg", photo(seed), author="Ana", licence="CC BY 4.0"))
        paragraph = Paragraph.objects.get(text__contains=words)
        approve(book, entry, paragraph.subsection, paragraph.position + 1, editor, f"Picture {seed}")
    return book


def test_pictures_follow_includes_and_captions_and_stay_in_their_box(db, tmp_path, editor):
    files = {"_quarto.yml": "book: {chapters: [leaves.qmd]}", "leaves.qmd": LEAVES, "_flat.qmd": "A leaf is flat."}
    book = illustrated_book(tmp_path / "in", files, editor, ["flat", "Veins", "Widths"])
    export_book(book, tmp_path / "out/plants.md")
    [written] = (tmp_path / "out").rglob("leaves.qmd")
    text = written.read_text()
    marks = ["{{< include", "Picture 0", "Veins", "Picture 1", ":::\n", "{#tbl-widths}", "Picture 2", "The end."]
    places = [text.index(mark) for mark in marks]
    assert places == sorted(places)
    authors_lines = [line for line in LEAVES.split("\n") if line]
    assert [line for line in text.split("\n") if line in authors_lines] == authors_lines


def test_a_book_with_a_notebook_is_written_anew(db, tmp_path, editor):
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": "# Roots\n\nRoots are long."}]})
    book = illustrated_book(tmp_path / "in", {"1.md": "# Leaves\n\nFlat.", "2.ipynb": notebook}, editor, ["long"])
    export_book(book, tmp_path / "out/plants.md")
    text = (tmp_path / "out/plants.md").read_text()
    assert text.index("Flat.") < text.index("Roots are long.") < text.index("Picture 0")

"""Every way in for a table takes a workbook and a named encoding, and says what it did not use."""

import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotation.models.items import ItemPicture, Passage
from assignment.book_export.exporting import export_book
from assignment.models.runs import Placement
from retrieval.bank.store import NewPicture
from retrieval.models.alignment import Match
from retrieval.models.books import Book, Paragraph
from retrieval.models.images import Caption, Entry
from tests.factories.bank import photo, store
from tests.factories.books import book_from_json
from tests.factories.curation import approve
from tests.factories.stats import released_page
from tests.factories.tables import workbook

TEXT = "José Müller, 5 µm at 37 °C"
MANUSCRIPT = f"# Cells\n\n## Size\n\n{TEXT}, says the book.\n"
# The endpoint, the file's field, other fields, the table, and what is stored afterwards.
UPLOADS = {
    "pictures": (
        "/api/pictures/import/",
        "files",
        {"collection": "New"},
        {"file": "new.jpg", "credit": TEXT},
        lambda: Entry.objects.get(name="new.jpg").author,
    ),
    "captions": (
        "/api/captions/import/",
        "file",
        {"name": "Mine"},
        {"file": "a.jpg", "caption": TEXT},
        lambda: Caption.objects.get().text,
    ),
    "truth": (
        "/api/alignment/truths/",
        "file",
        {},
        {"article": "Cells", "sentence": TEXT, "image": "a.jpg", "is_match": True},
        lambda: Match.objects.get(matched=True).text,
    ),
    "run": (
        "/api/books/cells/runs/upload/",
        "file",
        {"label": "Outside"},
        {"subsection": TEXT, "image": "a.jpg", "score": 0.25},
        lambda: Placement.objects.get(score=0.25).subsection.key,
    ),
    "pairs": (
        "/api/campaigns/",
        "pairs_file",
        {"name": "Pilot", "kind": "screening"},
        {"text": TEXT, "image": "a.jpg"},
        lambda: Passage.objects.get().text,
    ),
}


@pytest.fixture
def upload(api, run_jobs, tiny_models):
    """Posts a file, and returns the reply, or what its job ended with."""
    store(NewPicture("a.jpg", photo(1)))
    subsection = {"id": TEXT, "title": "Size", "paragraphs": ["Cells are small."]}
    book_from_json({"title": "Cells", "sections": [{"id": "1", "title": "Size", "subsections": [subsection]}]})

    def upload(kind, name, data, **given):
        address, field, others, *_ = UPLOADS[kind]
        files = [SimpleUploadedFile(name, data)]
        if kind == "pictures":
            files.append(SimpleUploadedFile("new.jpg", photo(2)))
        reply = api.post(address, {field: files, **others, **given}, "multipart")
        if reply.status_code != 202:
            return reply.json()
        job = run_jobs(may_fail=True)[0]
        return {"error": job.error} if job.error else job.result

    return upload


def as_csv(*rows, encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.mark.parametrize("kind", UPLOADS)
def test_a_workbook_is_read_and_its_unused_column_named(upload, kind):
    *_, row, stored = UPLOADS[kind]
    outcome = upload(kind, "table.xlsx", workbook([*row, "Shelf"], [*row.values(), 7]))
    assert stored() == TEXT
    assert outcome["notes"][0].startswith("table.xlsx: not used: “Shelf”.")


@pytest.mark.parametrize("kind", UPLOADS)
def test_a_table_from_an_old_mac_waits_for_its_encoding(upload, kind):
    *_, row, stored = UPLOADS[kind]
    data = as_csv(row, row.values(), encoding="mac-roman")
    assert "name its encoding" in str(upload(kind, "table.csv", data))
    assert "is not one of the encodings" in str(upload(kind, "table.csv", data, encoding="apple"))
    upload(kind, "table.csv", data, encoding="Macintosh")
    assert stored() == TEXT


@pytest.mark.parametrize("header", ["is_match", "Is matched?"])
def test_ones_and_zeros_are_verdicts(upload, header):
    upload("truth", "t.csv", f"article,sentence,image,{header}\nA,One.,a.jpg,1\nA,Two.,a.jpg,0\n".encode())
    assert dict(Match.objects.values_list("text", "matched")) == {"One.": True, "Two.": False}


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("truth", "article,sentence,image,passt\nA,One.,a.jpg,nein", "nothing under “matched”, but it has “passt”"),
        ("pictures", "file,Usage rights\nnew.jpg,CC BY-NC", "nothing under “licence”, but it has “Usage rights”"),
        ("run", f'subsection,image,similarity\n"{TEXT}",a.jpg,3', "nothing under “score”, but it has “similarity”"),
        ("run", f'subsection,image,score\n"{TEXT}",a.jpg,"1,250"', "line 2: the score “1,250” could be 1.25 or 1250"),
    ],
)
def test_a_table_that_could_be_misread_stores_nothing(upload, kind, text, cause):
    assert cause in str(upload(kind, "table.csv", text.encode()))
    assert not Match.objects.exists()
    assert not Placement.objects.exists()
    assert Entry.objects.count() == 1


def test_a_truth_of_true_pairs_may_have_notes(upload):
    outcome = upload("truth", "t.csv", b"id,article,sentence,image,Notes\n1,A,One.,a.jpg,sure\n")
    assert Match.objects.get().matched
    assert "not used: “id”, “Notes”" in outcome["notes"][0]


def test_a_table_in_a_folder_is_not_passed_over_for_its_encoding(db, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo(1))
    (tmp_path / "list.csv").write_bytes(as_csv(["file", "author", "shelf"], ["a.jpg", TEXT, 7], encoding="cp1252"))
    (tmp_path / "~$list.xlsx").write_bytes(b"\x03Ann")
    with pytest.raises(CommandError, match="--encoding"):
        call_command("import_images", tmp_path)
    assert not Entry.objects.exists()
    call_command("import_images", tmp_path, "--encoding", "windows-1252", stdout=(printed := io.StringIO()))
    assert Entry.objects.get().author == TEXT
    assert "0 skipped\nlist.csv: not used: “shelf”" in printed.getvalue()


def test_a_manuscripts_encoding_is_remembered(db, tmp_path):
    path = tmp_path / "cells.md"
    path.write_bytes(MANUSCRIPT.encode("mac-roman"))
    with pytest.raises(CommandError, match="--encoding"):
        call_command("import_book", path)
    call_command("import_book", path, "--encoding", "mac-roman")
    assert Paragraph.objects.get().text.startswith(TEXT)
    assert Book.objects.get().encoding == "mac-roman"


@pytest.mark.parametrize("remembered", ["mac-roman", ""])
def test_a_manuscript_is_exported_whole_even_if_stored_without_its_encoding(editor, tmp_path, remembered):
    path = tmp_path / "cells.md"
    path.write_bytes(MANUSCRIPT.encode("mac-roman"))
    call_command("import_book", path, "--encoding", "mac-roman")
    Book.objects.update(encoding=remembered)
    book = Book.objects.get()
    picture = store(NewPicture("a.jpg", photo(1), author="Ann", licence="CC0"))[0]
    approve(book, picture, Paragraph.objects.get().subsection, 1, editor, "Café")
    export_book(book, tmp_path / "out/cells.md")
    exported = (tmp_path / "out/cells.md").read_bytes().decode("mac-roman")
    assert exported.startswith(MANUSCRIPT)
    assert ("Café" if remembered else "Caf&#233;") in exported


def test_ratings_take_a_named_encoding(db, tmp_path):
    page = json.dumps(released_page()).replace("0.jpg", "José.jpg")
    (tmp_path / "s1.jsonl").write_bytes(page.encode("cp1252"))
    with pytest.raises(CommandError, match="--encoding"):
        call_command("import_ratings", tmp_path, "--campaign", "Pilot")
    call_command("import_ratings", tmp_path, "--campaign", "Pilot", "--encoding", "cp1252")
    assert ItemPicture.objects.get().name == "gold/José.jpg"

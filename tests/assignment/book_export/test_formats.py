from assignment.book_export import sequence
from assignment.book_export.edition import Illustration
from assignment.book_export.exporting import export_book
from assignment.book_export.formats import FORMATS
from assignment.book_export.formats.base import ExportFormat
from assignment.book_export.jobs import queue_export
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.curation import approve


class CaptionListExport(ExportFormat):
    name = "captions"
    label = "List of captions"
    suffixes = (".lst",)
    holds_pictures = True

    def write(self, edition, path, progress):
        captions = [part.caption for part in sequence.parts(edition) if isinstance(part, Illustration)]
        path.write_text("\n".join(captions))


def test_a_new_format_is_one_class_and_one_entry(editor, editor_client, run_jobs, tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, "captions", CaptionListExport())
    book = make_book(figures=0)
    [entry] = make_entries(1)
    approve(book, entry, book.sections.first().subsections.first(), 1, editor, "A rock")

    export_book(book, tmp_path / "book.lst")
    queue_export(book, "captions", editor)
    [job] = run_jobs()
    download = editor_client.get(job.result["download"])

    assert (tmp_path / "book.lst").read_text() == "A rock"
    assert b"".join(download.streaming_content) == b"A rock"

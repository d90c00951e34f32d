import contextlib
import datetime
import io
import zipfile

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from enrich_site.errors import InputError
from enrich_site.tables import read_table, workbook_checks
from tests.factories.tables import open_workbook, saved, workbook

HEADER = ["file", "caption"]


def read(data, **options):
    return read_table(data, "list.xlsx", ["file"], ["caption"], **options)


def with_sheet_changed(data, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as original, zipfile.ZipFile(file, "w") as copy:
        for name in original.namelist():
            content = original.read(name)
            copy.writestr(name, change(content) if name.endswith("sheet1.xml") else content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (3, "3"),
        (0.1 + 0.2, "0.3"),
        (123456789012, "123456789012"),
        ("007", "007"),
        (True, "TRUE"),
        (datetime.date(2024, 2, 1), "2024-02-01"),
        (datetime.datetime.fromisoformat("2024-02-01T09:30"), "2024-02-01 09:30:00"),
        (' 5 µm\n"wide" ', '5 µm\n"wide"'),
        (None, ""),
    ],
)
def test_a_cell_reads_as_it_shows(value, text):
    assert read(workbook(HEADER, ["a", value])) == [{"file": "a", "caption": text}]


def test_rows_keep_excels_numbers_past_titles_and_gaps():
    rows = read(workbook([], ["My pictures"], [None, *HEADER], [], [None, "a", "b"], [], [None, "c"]))
    assert [(row.line, row["file"]) for row in rows] == [(5, "a"), (7, "c")]
    assert rows.notes == []


def test_a_number_cell_is_not_read_by_the_text_cells_around_it():
    rows = read(workbook(HEADER, ["a", 1.125], ["b", "0,5"]), numbers=["caption"])
    assert [row.numbers["caption"] for row in rows] == [1.125, 0.5]


def test_a_merged_cell_speaks_for_its_rows():
    book = open_workbook(HEADER, ["a", "Both"], ["b"], ["c"])
    book.active.merge_cells("B2:B3")
    assert [row["caption"] for row in read(saved(book))] == ["Both", "Both", ""]


def test_the_sheet_with_the_table_is_found_and_the_others_are_named():
    rows = read(workbook(["Read me"], Pictures=[HEADER, ["a", "b"]], Empty=[]))
    assert rows == [{"file": "a", "caption": "b"}]
    assert rows.notes == ["list.xlsx: the sheet “Pictures” was read, and not “Sheet”."]


def test_two_tables_are_refused_unless_one_is_hidden():
    book = open_workbook(HEADER, ["new"], Old=[HEADER, ["old"]])
    with pytest.raises(InputError, match="the sheets “Sheet”, “Old” each hold such a table"):
        read(saved(book))
    book["Old"].sheet_state = "hidden"
    assert [row["file"] for row in read(saved(book))] == ["new"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (workbook(HEADER, ["a", "#REF!"]), "line 2: the caption is the spreadsheet error #REF!"),
        (workbook(HEADER, ["a", "=A2"]), "the formula in B2 has no value yet"),
        (workbook(["picture"], ["a"]), "no header row has the column 'file'"),
        (workbook(), "no header row has the column 'file'"),
        (workbook(HEADER)[:-40], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "as .xlsx with no password"),
    ],
    ids=range(6),
)
def test_faults_name_their_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


def test_one_far_cell_is_refused_before_it_fills_memory():
    book = open_workbook(HEADER, ["a"])
    book.active["ZZ20000"] = "stray"
    with pytest.raises(InputError, match="more than 5,000,000 cells; one reaches row 20,000 and column 702"):
        read(saved(book))


def test_far_formatting_is_no_cell():
    book = open_workbook(HEADER, ["a"])
    book.active["ZZ20000"].number_format = "0.00"
    assert len(read(saved(book))) == 1


def test_a_workbook_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(workbook_checks, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        read(with_sheet_changed(workbook(HEADER), lambda xml: xml + b" " * 2**20))


@seed(1)
@settings(max_examples=40)
@given(st.lists(st.text('aé細,"\n\t<& ').map(str.strip).filter(bool), max_size=4))
def test_what_openpyxl_writes_reads_back(captions):
    rows = read(workbook(HEADER, *(["x", caption] for caption in captions)))
    assert [row["caption"] for row in rows] == captions


SMALL = open_workbook(HEADER, ["a", 1.5], ["b", datetime.date(2024, 2, 1)], ["c"])
SMALL.active.merge_cells("B3:B4")
SMALL_BYTES = saved(SMALL)


@seed(1)
@given(st.integers(0, 1200), st.sampled_from([b"", b"0", b"9", b"A", b"-", b"<", b'"', b"999999"]))
def test_a_damaged_sheet_is_read_or_refused(at, inserted):
    with contextlib.suppress(InputError):
        rows = read(with_sheet_changed(SMALL_BYTES, lambda xml: xml[:at] + inserted + xml[at + 1 :]))
        assert len(rows) <= 4  # A changed address can move one cell to a row of its own.

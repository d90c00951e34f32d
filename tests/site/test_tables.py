import contextlib
import csv
import io

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from enrich_site.errors import InputError
from enrich_site.tables import csv_lines, read_table

ROWS = [{"file": "a.png", "caption": "Größe, “fine”; café"}, {"file": "b c.png", "caption": 'two\nlines "quoted"'}]


def table(separator=",", header=("file", "caption")):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([header, *(row.values() for row in ROWS)])
    return text.getvalue()


def read(text, encoding="utf-8"):
    return read_table(
        text.encode(encoding), "list.csv", ["file"], ["caption"], {"file name": "file"}, encoding="cp1252"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_encodings_and_separators(encoding, separator):
    assert read(table(separator), encoding) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "My pictures, 2026\n\n" + table(),
        "sep=;\n" + table(";"),
        table() + ",\r\n\r\n",
        table(header=(" File_Name ", "CAPTION")),
        table().replace("\r\n", "\r"),
        table() + "file,caption\n",
    ],
)
def test_files_as_people_save_them(text):
    assert read(text) == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row has the column 'file'"),
        ("picture,caption\na,b", "no header row has the column 'file'"),
        ("file,caption\na,one, two", "line 2: 3 cells under 2 headers"),
        ('file,caption\na,"open\nb,next', "line 2: a quotation mark opens"),
        ("file,File\na,b", "both 'file' and 'File'"),
    ],
)
def test_ambiguous_files_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-a", "@SUM(A1)", "\t=1"])
def test_formulas_stay_text_and_numbers_stay_numbers(cell):
    written = "".join(csv_lines(["a", "b"], [[cell, -1.5]]))
    assert list(csv.reader(io.StringIO(written)))[1] == ["'" + cell, "-1.5"]


@given(st.lists(st.text('ab=-,;"\n ').map(str.strip).filter(bool), max_size=5))
def test_what_is_written_reads_back(captions):
    written = "".join(csv_lines(["file", "caption"], [["x", caption] for caption in captions]))
    assert [row["caption"] for row in read(written)] == captions


@pytest.mark.parametrize(
    "captions",
    [
        ['"Opens', "second", 'a nail of 3"'],
        ['"Opens', "second", "third"],
        ['"', '"'],
        ['"Big" cells', '"Whole"', "third"],
    ],
)
def test_quotation_marks_in_a_plain_tsv_are_text(captions):
    text = "file\tcaption\n" + "".join(f"x\t{caption}\n" for caption in captions)
    assert [row["caption"] for row in read(text)] == captions


@seed(1)
@given(st.lists(st.text('ab," ', min_size=1).map(str.strip), min_size=1, max_size=6))
def test_a_plain_tsv_keeps_every_row(captions):
    text = "file\tcaption\n" + "".join(f"{at}\t{caption}\n" for at, caption in enumerate(captions))
    assert [row["file"] for row in read(text)] == [str(at) for at in range(len(captions))]


@seed(1)
@given(st.lists(st.text('ab,;|"\n ').map(str.strip).filter(bool), max_size=5), st.sampled_from(",;\t|"))
def test_what_pythons_writer_quotes_reads_back(captions, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["file", "caption"], *(["x", caption] for caption in captions)])
    assert [row["caption"] for row in read(text.getvalue())] == captions


@pytest.mark.parametrize(
    "text",
    [
        'file,caption\na,"Big" cell\n',
        'file,caption\na,"Opens\nb,a "big" cell\n',
        'file\tcaption\talt\na\t"Opens\nb\t3"\tx\n',
    ],
)
def test_a_stray_quotation_mark_is_never_dropped(text):
    with pytest.raises(InputError, match="line 2: a quotation mark opens"):
        read(text)


@seed(1)
@given(st.binary(max_size=40), st.sampled_from([b"", b"file,caption\n", b"file\tcaption\n", b"PK\x03\x04"]))
def test_any_bytes_are_read_or_refused(data, start):
    with contextlib.suppress(InputError):
        rows = read_table(start + data, "list.csv", ["file"], ["caption"], encoding="cp1252")
        assert all(set(row) == {"file", "caption"} for row in rows)


def test_spaces_around_quotation_marks_and_a_markdown_fence_are_no_text():
    assert read('```csv\nfile , caption\n "a" , "b, c" \n```\n') == [{"file": "a", "caption": "b, c"}]


def test_every_unused_column_is_named():
    rows = read(",file,Shelf,image,caption,\n0,a,3,b,c,\n")
    assert rows.notes == [
        "list.csv: not used: “column 1”, “Shelf”, “image”. The columns that Enrich reads are file, caption."
    ]
    assert read(table()).notes == []


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("file,Usage rights\na,CC0", True),
        ("file,licence,Usage rights\na,,CC0", True),
        ("file,licence,Usage rights\na,CC0,any", False),
        ("file,Usage rights\na,", False),
    ],
)
def test_a_column_that_may_stand_for_a_missing_one_is_refused(text, refused):
    refusal = pytest.raises(InputError, match="nothing under “licence”, but it has “Usage rights”")
    with refusal if refused else contextlib.nullcontext():
        rows = read_table(text.encode(), "list.csv", ["file"], ["licence"], lookalikes={"licence": "rights"})
        assert "“Usage rights”" in rows.notes[0]

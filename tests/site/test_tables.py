import csv
import io

import pytest
from hypothesis import given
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

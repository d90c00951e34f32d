import csv
import io

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from enrich_site.errors import InputError
from enrich_site.tables import read_table


def scores(cells, separator=",", other=""):
    text = io.StringIO()
    rows = [["name", "score", "other"], *(["x", cell, other] for cell in cells)]
    csv.writer(text, delimiter=separator).writerows(rows)
    table = read_table(text.getvalue().encode(), "run.csv", ["score", "other"], numbers=["score", "other"])
    return [row.numbers["score"] for row in table]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,250", "0.5"], [1250, 0.5]),
        (["1,250", "0,5"], [1.25, 0.5]),
        (["1,250", "1,000,000"], [1250, 1_000_000]),
        (["1.250", "2.000,5"], [1250, 2000.5]),
        (["1.250", "2.125"], [1.25, 2.125]),
        (["0,250", "1234,567"], [0.25, 1234.567]),
        (["1\u202f250,5", "1'250.5"], [1250.5, 1250.5]),
        (["−0.5", ".5", "1e-3", "85%", "１２．５"], [-0.5, 0.5, 0.001, 0.85, 12.5]),
        (["", "NA", "nan"], [None, None, None]),
    ],
)
def test_a_column_shows_its_decimal_mark(cells, expected):
    assert scores(cells) == expected


def test_another_column_may_show_it():
    assert scores(["1,250"], other="0,5") == [1.25]
    assert scores(["1,250"], other="0.5") == [1250]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [(["980", "1,250"], ","), (["980", "1,250"], ";"), (["980", "1.250"], ";"), (["0.5", "1,250", "0,5"], "\t")],
)
def test_an_ambiguous_number_is_refused_with_its_line(cells, separator):
    with pytest.raises(InputError, match=f"line 3: the score “{cells[1]}” could be 1.25 or 1250. Write it as 1.2500"):
        scores(cells, separator)


@pytest.mark.parametrize("cell", ["high", "1,2,3", "1_000", "inf", "1e999", ".", "10²", "1.2.3"])
def test_what_is_no_number_is_refused(cell):
    with pytest.raises(InputError, match=r"line 2: the score .* is not a number"):
        scores([cell])


@seed(1)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=5))
def test_pythons_numbers_read_back(numbers):
    assert scores(numbers) == numbers


@seed(1)
@given(
    st.lists(st.integers(-5_000_000, 5_000_000), min_size=1, max_size=4),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from([",.0f", ",.2f", ",.3f", ".3f"]),
)
def test_a_number_in_any_style_is_right_or_refused(thousandths, marks, style):
    written = [format(number / 1000, style) for number in thousandths]
    cells = [cell.translate(str.maketrans(",.", marks)) for cell in written]
    try:
        outcome = scores(cells, ";")
    except InputError as error:
        outcome = str(error)
    assert outcome == [float(cell.replace(",", "")) for cell in written] or "could be" in outcome

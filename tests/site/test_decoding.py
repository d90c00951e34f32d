import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from enrich_site.errors import InputError
from enrich_site.tables import decode
from enrich_site.tables.decoding import ENCODINGS, check_encoding


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("5 µm at 37 °C", "cp1252"),
        ("José Müller", "mac-roman"),
        ("The cell is the unit of life, and it divides. " * 200 + "José", "mac-roman"),
        ("Dvořák", "cp1250"),
        ("Клетка", "cp1251"),
        ("細胞は生命の基本単位です", "cp932"),
    ],
    ids=range(6),
)
def test_an_encoding_that_would_be_a_guess_is_named(text, encoding):
    data = f"file,caption\na.png,{text}\n".encode(encoding)
    with pytest.raises(InputError, match=r"list\.csv is not in UTF-8.*name its encoding"):
        decode(data, "list.csv")
    assert decode(data, "list.csv", encoding) == f"file,caption\na.png,{text}\n"


@pytest.mark.parametrize(
    ("sentence", "encoding"),
    [
        ("Клетка является основной единицей жизни. ", "cp1251"),
        ("細胞は生命の基本単位です。", "cp932"),
        ("Die Größe der Zelle hängt von ihrer Oberfläche ab, wie frühere Übungen zeigen. ", "cp1252"),
        ("The cell’s “wall” is thick – about 5 µm. ", "cp1252"),
        ("The cell’s “wall” is thick – about 5 µm. ", "mac-roman"),
    ],
)
def test_enough_clear_text_needs_no_name(sentence, encoding):
    assert decode((sentence * 20).encode(encoding), "book.txt") == sentence * 20


def test_the_refusal_shows_the_words_to_choose_by():
    with pytest.raises(InputError, match="as mac-roman “José Müller”"):
        decode("author\nJosé Müller\n".encode("mac-roman"), "list.csv")


@seed(1)
@given(
    st.text(st.characters(exclude_categories=["Cc", "Cs"])),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["", "cp1252"]),
)
def test_unicode_needs_no_name_and_survives_a_wrong_one(text, encoding, named):
    assert decode(f"caption\n{text}".encode(encoding), "list.csv", named) == f"caption\n{text}"


def test_one_accent_in_a_long_utf8_file_is_enough():
    text = "word " * 100_000 + "é\n"
    assert decode(text.encode(), "book.txt") == text


def test_a_page_is_read_as_it_declares():
    page = "<meta charset=iso-8859-1><p>“café”</p>"
    assert decode(page.encode("cp1252"), "page.html") == page


@pytest.mark.parametrize(("data", "named"), [(b"one\nJos\xe9 M\n", "utf-8"), (b"one\nJos\x81 M\n", "cp1252")])
def test_bytes_that_mean_nothing_are_refused_with_their_line(data, named):
    with pytest.raises(InputError, match=f"line 2: this is not text in the encoding {named}"):
        decode(data, "list.csv", named)


def test_encodings_are_known_by_their_usual_names():
    assert [check_encoding(name) for name in ENCODINGS] == list(ENCODINGS)
    assert check_encoding("Windows-1252") == "cp1252"
    assert check_encoding("macintosh") == "mac-roman"


@pytest.mark.parametrize("named", ["western", "hex", "unicode_escape", "a\0"])
def test_other_names_are_refused(named):
    with pytest.raises(InputError, match="is not one of the encodings: cp1252"):
        check_encoding(named)

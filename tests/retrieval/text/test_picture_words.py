import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.text.caption_sentence import MOST_WORDS, word_count
from retrieval.text.picture_words import LONGEST_ALT, PictureWords, words_to_print
from retrieval.text.plain import usable

LONG = "A rope that " + "rises and falls, " * 8 + "is tied to a wall."


@pytest.mark.parametrize(
    ("source", "caption"),
    [
        ("A photograph shows a ferry in a storm. Gulls follow it.", "A ferry in a storm."),
        ("Figure shows three waves. One is long.", "Three waves."),
        ("A tuning fork on a table is shown.", "A tuning fork on a table."),
        ("The figure shows mRNA leaving the nucleus.", "mRNA leaving the nucleus."),
        ("A cartoon shows the mayor as a fox. He grins.", "A cartoon shows the mayor as a fox."),
        ("The figure shows that warm air rises.", "The figure shows that warm air rises."),
        ("The image shows a lens and explains its use.", "The image shows a lens and explains its use."),
        ("Portrait of Ada K. Lovelace at home. She reads.", "Portrait of Ada K. Lovelace at home."),
        ("Cells of E. coli, dividing. They are stained.", "Cells of E. coli, dividing."),
        ("A sign reads “Stop. Look.” at a crossing. It is red.", "A sign reads “Stop. Look.” at a crossing."),
        ("Two kinds of lens. Part (a) is convex. Part (b) is not.", "Two kinds of lens."),
        ("A flute (a) and an oboe (b). Both are old.", "A flute (a) and an oboe (b)."),
        ("Figure a shows a candle. Figure b shows its shadow.", ""),
        ("Photograph (a) shows a nurse with a child to her right. Image (b) shows a ward.", ""),
        ("Left: a healthy lung. Right: a smoker's lung.", ""),
        ("A photo shows a drum. Another photo shows a bell.", ""),
        ("Wave 1 is tall. Wave 2 is flat.", ""),
        ("The figure shows three graphs. Each rises.", ""),
        ("A graph has time on the x-axis. It rises.", ""),
        ("Parts of a lily: 1. Stigma, 2. Style", ""),
        (LONG, ""),
    ],
)
def test_a_description_gives_one_whole_sentence_or_none_and_becomes_the_alt_text(source, caption):
    words = words_to_print(source, "", "en")
    assert words.caption == caption
    assert words.alt == ("" if caption == source else source)


@pytest.mark.parametrize(
    ("language", "source", "caption"),
    [
        ("es", "La figura muestra una cuerda que vibra. Está atada.", "Una cuerda que vibra."),
        ("es", "La foto muestra a una niña con un tambor.", "La foto muestra a una niña con un tambor."),
        ("es", "La parte a muestra un imán. La parte b muestra una bobina.", ""),
        ("de", "Die „Gorch Fock“ im Hafen. Sie liegt vor Anker.", "Die „Gorch Fock“ im Hafen."),
        ("zh", "水面上的波纹。石头落入水中。", "水面上的波纹。"),
        ("zh", "水面上的波纹" * 12 + "。", ""),
    ],
)
def test_other_languages(language, source, caption):
    assert words_to_print(source, "", language).caption == caption


@pytest.mark.parametrize(
    "text",
    [
        "IMG_2041",
        "DSC 0042",
        "Standing wave.png",
        "wave-2",
        "Picture 3",
        "Figure 2.1",
        "Untitled",
        "https://example.org/a",
        "A picture containing text\n\nDescription automatically generated",
    ],
)
def test_a_file_name_or_a_placeholder_is_neither(text):
    assert words_to_print(text, text, "en", file_name="photos/wave-2.jpg") == PictureWords("", "", "")


def test_a_file_may_be_named_after_its_caption():
    assert words_to_print("Mount Everest", "", "en", file_name="Mount_Everest.jpg").caption == "Mount Everest"


def test_another_books_number_and_credit_are_left_out_and_its_alt_text_is_kept():
    words = words_to_print("Figure 3.2 A dam. It leaks. (credit: A. Author)", "A wall across a valley", "en")
    assert words == PictureWords("A dam.", "A wall across a valley", "")


@pytest.mark.parametrize(
    ("caption", "stated", "book", "foreign"),
    [
        ("Standing wave", "en", "es", "en"),
        ("Onda estacionária", "pt", "pt-BR", ""),
        ("Olas en la superficie de un lago tranquilo.", "", "en", "es"),
        ("Волны на поверхности тихого озера", "", "ru", ""),
        ("The waves on the surface of a quiet lake", "", "es", "en"),
        ("Волны на поверхности тихого озера", "", "en", "und"),
        ("Strongylocentrotus purpuratus, Asterias rubens, Echinus esculentus", "", "en", ""),
        ("", "en", "es", ""),
    ],
)
def test_another_language_is_named(caption, stated, book, foreign):
    assert words_to_print(caption, "", book, stated).foreign_language == foreign


def test_an_alt_text_fits_the_editors_form_and_ends_with_a_sentence():
    alt = words_to_print("The tide comes in. " * 400, "", "en").alt
    assert LONGEST_ALT - 20 < len(alt) <= LONGEST_ALT
    assert alt.endswith("comes in.")


PIECES = [
    *"the rope wave Dr. E. coli not is shown. falls. rises, and (a) (b) ( ) “ ” 1. 2. left: 波。 α".split(),  # noqa: SIM905
    "A photograph shows a",
    "La figura muestra una",
    "Figure b shows",
]
descriptions = st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join)
languages = st.sampled_from(["en", "es", "zh", "xx", ""])


@given(descriptions | st.text(max_size=60), languages)
def test_a_caption_is_short_and_is_an_unbroken_stretch_of_the_source(source, language):
    caption = words_to_print(source, "", language).caption
    assert word_count(caption) <= MOST_WORDS
    assert caption.lower().removesuffix(".") in " ".join(usable(source).split()).lower()


@given(descriptions, languages)
def test_nothing_of_a_description_is_lost(rest, language):
    source = f"Waves {rest}".strip()
    words = words_to_print(source, "", language)
    assert source in (words.caption, words.alt)


@given(st.lists(st.sampled_from(["rope", "never", "moves", "far", "and", "not"]), min_size=1, max_size=40))
def test_a_sentence_is_kept_whole_or_not_at_all(words):
    sentence = f"Sound {' '.join(words)}."
    caption = words_to_print(f"{sentence} It is loud.", "", "en").caption
    assert caption == (sentence if len(words) < MOST_WORDS else "")

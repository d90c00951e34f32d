import pytest

from retrieval.encoders.registry import sentence_encoder_for
from retrieval.text.languages import language_of, lemma, main_language, stop_words


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The bakery on our street opens early and sells out by noon.", "en"),
        ("Eine Welle trägt Energie von einem Ort zum anderen.", "de"),
        ("Una onda lleva la energía de un lugar a otro sin mover la materia.", "es"),
        ("波はエネルギーをある場所から別の場所へ運びます。", "ja"),
        ("", ""),
        ("12 + 7 = 19", ""),
    ],
)
def test_language_of(text, language):
    assert language_of(text) == language


def test_the_main_language_is_that_of_most_texts_wherever_they_stand():
    english = [f"A drawing of the heart with its {number} labelled valves" for number in range(300)]
    german = [f"Eine Zeichnung des Herzens mit seinen {number} beschrifteten Klappen" for number in range(3000)]
    assert main_language([*english, "", *german]) == "de"
    assert main_language(["", " "]) == ""


def test_stop_words_leave_out_the_subjects_of_textbooks():
    assert {"the", "which"} <= stop_words("en-GB")
    assert not {"fire", "system", "work"} & stop_words("en")
    assert "und" in stop_words("de")
    assert stop_words("") == stop_words("tlh") == frozenset()


@pytest.mark.parametrize(
    ("word", "language", "expected"),
    [
        ("Mice", "en-US", "mouse"),
        ("WELLEN", "de", "welle"),
        ("luces", "es", "luz"),
        ("Waves", "", "waves"),
        ("", "en", ""),
    ],
)
def test_lemma(word, language, expected):
    assert lemma(word, language) == expected


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("languages", "name"),
    [(["en-US", "en"], "a/english"), (["en", ""], "a/english"), ([], "a/english"), (["es", "en"], "a/any")],
)
def test_the_multilingual_encoder_serves_all_but_english(settings, languages, name):
    settings.SENTENCE_ENCODER = "a/english"
    settings.MULTILINGUAL_ENCODER = "a/any"
    assert sentence_encoder_for(languages).name == name

import pytest

from retrieval.text.words import LANGUAGES, direction, words_for

GERMAN = "Die Welle ist eine Störung, die sich ausbreitet, und das Ohr nimmt sie mit der Trommel auf."
ENGLISH = "The wave is a disturbance that travels, and the ear takes it from the air."


@pytest.mark.parametrize(
    ("language", "sample", "table"),
    [
        ("es", "", "Tabla"),
        ("pt_BR", "", "Tabela"),
        ("NO", "", "Tabell"),
        ("", "", "Table"),
        ("", GERMAN, "Tabelle"),
        ("", ENGLISH, "Table"),
        ("", "波は空気の中を進み、耳に届きます。", "表"),
        ("", "ينتقل الصوت في الهواء إلى الأذن التي تقع على جانب الرأس", "جدول"),
        ("", "叶子又薄又平，如所示。", "表"),
        ("", "מים רותחים", "טבלה"),
        ("", "Δθ", "Table"),
        ("en-US", GERMAN, "Tabelle"),
        ("en", f"{ENGLISH} {GERMAN}", "Table"),
        ("en", "El Niño, El Paso, El Greco and El Cid", "Table"),
        ("sw", GERMAN, "Table"),
    ],
)
def test_words_follow_the_book(language, sample, table):
    assert words_for(language, sample).table == table


def test_chinese_follows_its_script():
    assert [words_for(code).figure for code in ("zh-CN", "zh-TW", "zh-Hant-HK")] == ["图", "圖", "圖"]


def test_added_pictures_can_have_a_series_of_their_own():
    assert all(words.figure != words.illustration for words in LANGUAGES.values())


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("DNA هو المادة الوراثية", "", "rtl"),
        ("שלום means peace in Hebrew", "", "ltr"),
        ("Deoxyribonucleic acid هو", "ar-EG", "rtl"),
        ("An English quotation", "ar", "ltr"),
        ("1 + 2", "he", "rtl"),
        ("1 + 2", "", "ltr"),
    ],
)
def test_direction(text, language, expected):
    assert direction(text, language) == expected

from importlib import import_module

import pytest
from django.apps import apps

from retrieval.models.books import Book
from tests.factories.books import book_from_json

GERMAN = "Eine Welle trägt Energie von einem Ort zum anderen. Das Wasser bewegt sich dabei nur auf und ab."
NORWEGIAN = "En bølge frakter energi fra ett sted til et annet, men vannet beveger seg bare opp og ned hele tiden."
MAORI = "Ka kawe te ngaru i te pūngao mai i tētahi wāhi ki tētahi atu, engari ka piki ka heke noa te wai."


def lesson(text, **about):
    subsection = {"id": "a", "title": "A", "paragraphs": [text]}
    return book_from_json({"title": "T", "sections": [{"id": 1, "title": "S", "subsections": [subsection]}], **about})


@pytest.mark.parametrize(
    ("stated", "text", "language"),
    [
        ("", GERMAN, "de"),
        ("en-US", GERMAN, "de"),
        ("de-AT", GERMAN, "de-AT"),
        ("nb", NORWEGIAN, "nb"),
        ("mi", MAORI, "mi"),
        ("fr", "H2O", "fr"),
        ("", "H2O", "en"),
    ],
)
def test_the_text_decides_where_the_file_is_silent_or_plainly_wrong(db, stated, text, language):
    assert lesson(text, language=stated).language == language


def test_a_stored_book_gets_its_language_and_its_file_stays_the_same_revision(db):
    book = lesson(GERMAN)
    Book.objects.update(language="en")
    import_module("retrieval.migrations.0010_detect_languages").detect_languages(apps, None)
    again = lesson(GERMAN)
    assert (again.pk, again.language) == (book.pk, "de")

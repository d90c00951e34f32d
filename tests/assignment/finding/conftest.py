import pytest

from tests.factories.bank import photo
from tests.factories.books import make_book
from tests.web_stand_in.fixtures import serve_web
from tests.web_stand_in.library import Picture

__all__ = ["serve_web"]


@pytest.fixture(autouse=True)
def few_term_columns(monkeypatch):
    """A press scores many times, and the real number of columns takes much of that time."""
    monkeypatch.setattr("retrieval.ranking.channels.TERM_COLUMNS", 2**14)


@pytest.fixture
def web(serve_web):
    """Two pictures for each topic of `book`, and a mature one that would fit best."""
    pictures = []
    for topic in ("cell wall", "volcano", "river delta", "magnet"):
        for view in ("near", "far"):
            pictures.append(Picture(f"{topic} {view}.jpg".capitalize(), photo(len(pictures)), {"en": f"A {topic}"}))
    pictures.append(Picture("Mature.jpg", photo(20), {"en": "A volcano is the subject"}, mature=True))
    return serve_web(pictures)


@pytest.fixture
def book(db):
    """Section 1.1 teaches cell wall and volcano, and 1.2 river delta and magnet."""
    return make_book(figures=0)

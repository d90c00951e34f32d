import pytest

from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.curation import give_scores


@pytest.fixture
def photos(db):
    return make_entries(6, caption="Photo {}", author="A. Author", licence="CC BY 4.0", first_seed=100)


@pytest.fixture
def book(photos):
    """Two sections of two subsections, with no figures. Section 1.1 teaches cell wall, volcano and river delta."""
    book = make_book(figures=0)
    chances = {"1.1/1": {0: 0.9, 1: 0.6, 2: 0.1}, "1.1/2": {3: 0.7, 4: 0.65}, "1.2/1": {0: 0.8, 5: 0.5}}
    give_scores(book, photos, chances, covers={0: ["cell wall"], 1: ["volcano"], 3: ["volcano"], 4: ["river delta"]})
    return book

import pytest

from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.runs import make_run


@pytest.fixture
def book(db):
    """Three sections of two subsections, each with two paragraphs and one figure."""
    return make_book(sections=3)


@pytest.fixture
def runs(book):
    """The ids of a Local and a Joint run, with one picture in each subsection."""
    entries = make_entries(4)
    return [make_run(book, "local", entries[:2]).pk, make_run(book, "joint", entries[2:]).pk]

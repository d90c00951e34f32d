import pytest
from django.urls import reverse

from assignment.runs.jobs import queue_runs
from assignment.runs.plan import Plan
from retrieval.books.parts import book_and_part
from tests.factories.bank import make_entries
from tests.factories.books import make_book
from tests.factories.runs import make_run

OUTLINE = [("", ""), ("3.1", "Sound"), ("3.2", "Sound"), ("3.3", "Sound"), ("4.1", "Light"), ("", "Unit 5 Radio")]


@pytest.fixture
def book(db):
    book = make_book(sections=len(OUTLINE), subsections=1, figures=0)
    for position, (number, chapter) in enumerate(OUTLINE):
        book.sections.filter(position=position).update(number=number, chapter=chapter, title=f"Topic {position}")
    return book


@pytest.mark.parametrize(
    ("positions", "part"),
    [
        ([], ""),
        ([0, 1, 2, 3, 4, 5], ""),
        ([1, 2, 3], ", chapter 3: Sound"),
        ([2], ", chapter 3: Sound (3.2 Topic 2)"),
        ([1, 4], ", chapter 3: Sound; chapter 4: Light (2 of 4 sections)"),
        ([5], ", Unit 5 Radio"),
        ([0], ", section “Topic 0”"),
    ],
)
def test_a_part_is_named_by_its_chapters(book, positions, part):
    assert book_and_part(book, book.sections.filter(position__in=positions)) == book.title + part


def test_jobs_and_runs_name_their_chapter_wherever_they_are_listed(book, researcher, researcher_client):
    keys = list(book.sections.filter(chapter="Sound").values_list("key", flat=True))
    run = make_run(book, "local", make_entries(3), sections=keys)
    queue_runs(book, Plan(sections=keys), researcher)
    pages = [reverse("jobs:list"), reverse("runs:list"), reverse("runs:book", args=[book.slug])]
    pages += ["/", run.get_absolute_url(), reverse("campaigns:new", args=["rating"])]
    for page in pages:
        assert "hapter 3: Sound" in researcher_client.get(page, follow=True).text, page

import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command

from annotation.campaigns.editing import create_campaign
from annotation.models.items import ItemPicture
from enrich_site.errors import InputError
from enrich_site.progress import Cancelled, Progress
from retrieval.books.editing import correct_concepts, set_subject
from retrieval.books.removal import delete_book
from retrieval.books.store import store_book
from retrieval.models.books import Book, Citation, Figure, Paragraph, Section, Subsection
from retrieval.models.images import Collection, Entry, Image
from retrieval.pixels.files import read_file
from retrieval.readers import markdown
from retrieval.readers.structure import BookFile, Levels
from tests.factories.bank import photo
from tests.factories.books import any_picture, book_from_markdown, make_book
from tests.factories.curation import approve
from tests.factories.ownership import agreeing_owner
from tests.factories.runs import make_run

pytestmark = pytest.mark.django_db

TEXT = """# Earth

Lead text.

## Rocks

Rocks are hard (Figure 1).

![grey](rock.jpg)

Figure 1. A rock

### Basalt

It is dark.

#### Columns

They crack.

![gone](missing.jpg)

## Exercises

Name a rock.

![quiz](quiz.jpg)
"""


def manuscript(text=TEXT):
    return markdown.read(BookFile(text.encode(), "earth.md", any_picture))


def everything(settings):
    files = sorted(path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())
    return files, [model.objects.count() for model in (Book, Section, Paragraph, Collection, Entry, Image)]


@pytest.mark.postgres
def test_headings_become_sections_and_subsections():
    book = book_from_markdown(TEXT)
    assert list(
        Paragraph.objects.order_by("pk").values_list("subsection__section__key", "subsection__key", "text")
    ) == [
        ("earth", "earth", "Lead text."),
        ("rocks", "rocks", "Rocks are hard."),
        ("rocks", "rocks/basalt", "It is dark."),
        ("rocks", "rocks/basalt", "Columns\nThey crack."),
    ]
    figure = Figure.objects.get()
    assert (figure.entry.name, figure.place, figure.label, figure.caption) == ("rock.jpg", 1, "Figure 1", "A rock")
    assert list(Citation.objects.values_list("figure", "sentence", "bracketed")) == [(figure.pk, 0, True)]
    assert book.report == [
        "Figures in the source: 3. Stored as Gold: 1. Stored, but in exercises or other matter that is not teaching "
        "text: 1. Skipped: 1.",
        "Skipped missing.jpg: no such file",
    ]


def test_other_levels_cut_differently():
    store_book(manuscript(), levels=Levels(2, 3, 4))
    assert list(Subsection.objects.order_by("pk").values_list("section__chapter", "section__title", "title"))[1:] == [
        ("Rocks", "Rocks", "Rocks"),
        ("Rocks", "Basalt", "Basalt"),
        ("Rocks", "Basalt", "Columns"),
    ]


def test_a_revision_is_cut_at_the_levels_chosen_before():
    store_book(manuscript(), levels=Levels(0, 1, 2))
    assert book_from_markdown(TEXT.replace("dark", "black")).sections.count() == 1


def test_a_long_text_without_headings_is_cut_by_length():
    book_from_markdown("\n\n".join(["word " * 300] * 15) + "\n\n![last](a.jpg)")
    assert [section.subsections.count() for section in Section.objects.all()] == [6, 2]
    assert (Paragraph.objects.count(), Figure.objects.get().subsection.title) == (15, "Part 8")


@pytest.mark.postgres
def test_importing_twice_duplicates_nothing(settings):
    first = store_book(manuscript())
    before = everything(settings)
    second = store_book(manuscript())
    assert (second.book, second.changed, everything(settings)) == (first.book, False, before)


@pytest.mark.postgres
def test_a_revision_leaves_the_old_one_alone_and_keeps_corrected_concepts():
    old = book_from_markdown(TEXT)
    correct_concepts(Subsection.objects.get(key="rocks/basalt"), ["lava", "Lavas", " "])
    new = book_from_markdown(TEXT.replace("## Rocks", "## Air\n\nAir is thin.\n\n## Rocks").replace("dark", "black"))
    old.refresh_from_db()
    assert (old.current, new.current, new.revision, new.collection) == (False, True, 2, old.collection)
    assert Paragraph.objects.filter(subsection__section__book=old, text="It is dark.").exists()
    assert Subsection.objects.get(section__book=new, key="rocks/basalt").concepts == ["lava"]


def test_titles_in_other_scripts_do_not_share_a_slug():
    assert book_from_markdown("# Физика 7\n\nТекст.").slug != book_from_markdown("# Химия 7\n\nТекст.").slug


class CancelledAt(Progress):
    def __init__(self, stage):
        super().__init__()
        self.stage = stage

    def changed(self):
        if self.label == self.stage and self.done:
            raise Cancelled


@pytest.mark.parametrize("stage", ["Storing pictures", "Storing text"])
@pytest.mark.parametrize("revises", [False, True])
def test_an_interrupted_import_leaves_nothing_behind(settings, stage, revises):
    if revises:
        book_from_markdown(TEXT.replace("rock.jpg", "older.jpg"))
    before = everything(settings)
    with pytest.raises(Cancelled):
        store_book(manuscript(), progress=CancelledAt(stage))
    assert everything(settings) == before


@pytest.mark.postgres
def test_deleting_a_book_removes_all_of_it(settings, editor):
    other = make_book()
    before = everything(settings)
    book_from_markdown(TEXT)
    book = book_from_markdown(TEXT.replace("dark", "black"))
    approve(book, other.collection.entries.first(), book.sections.first().subsections.first(), 1, editor)
    delete_book(book, agreeing_owner())
    assert everything(settings) == before


def test_a_figure_that_another_book_took_outlives_its_book(editor):
    book = book_from_markdown(TEXT)
    other = make_book()
    approve(other, Entry.objects.get(name="rock.jpg"), other.sections.first().subsections.first(), 1, editor)
    delete_book(book, agreeing_owner())
    assert list(book.collection.entries.values_list("name", flat=True)) == ["rock.jpg"]


def run_import(*arguments):
    out = io.StringIO()
    err = io.StringIO()
    call_command("import_book", *map(str, arguments), stdout=out, stderr=err)
    return list(csv.reader(io.StringIO(out.getvalue()))), err.getvalue()


def test_the_command_imports_book_json_with_its_pictures(tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/sizes.png").write_bytes(photo())
    (tmp_path / "figures/broken.png").write_bytes(b"no picture")
    images = ["figures\\sizes.png", "figures/broken.png"]
    subsection = {"id": "4.2/1", "title": "Size", "paragraphs": ["Under 5 µm <b>wide</b>."], "images": images}
    book = {"Title": "Cells", "sections": [{"id": "ID", "title": "Small", "subsections": [subsection]}]}
    (tmp_path / "cells.json").write_text(json.dumps(book, ensure_ascii=False).replace('"ID"', "4.10"), "utf-16")
    rows, notes = run_import(tmp_path / "cells.json", "--slug", "mine")
    assert rows == [["slug", "title", "sections", "subsections", "figures"], ["mine", "Cells", "1", "1", "1"]]
    assert "Skipped figures/broken.png" in notes
    assert (Section.objects.get().key, Paragraph.objects.get().text) == ("4.10", "Under 5 µm <b>wide</b>.")


def section(**changes):
    return {"id": "1", "title": "S", "subsections": [{"id": "a", "paragraphs": ["Text."]} | changes]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{"title": "T",\n"sections": [}', "not valid JSON.*line 2"),
        ("a.json", "[]", "must be an object"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", json.dumps({"sections": [section()]}), 'has no "title"'),
        ("a.json", json.dumps({"title": "T", "sections": [section(), section()]}), "section 2.*used twice"),
        ("a.json", json.dumps({"title": "T", "sections": [section(paragraphs=[{}])]}), "subsection 1.*list of texts"),
        ("a.json", json.dumps({"title": "T", "sections": []}), "no teaching text"),
        ("a.md", " \n", "is empty"),
        ("a.doc", "x", r"save it as a Word document"),
        ("a.docx", "x", "not a zip"),
        ("a.epub", "x", "not a zip"),
        ("a.pdf", "x", "not a PDF"),
        ("a.zip", "x", "not a zip"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_book_is_refused_with_file_and_cause(tmp_path, settings, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(CommandError, match=f"{name}.*{cause}"):
        run_import(tmp_path / name)
    assert everything(settings) == ([], [0] * 6)


@pytest.mark.parametrize("levels", [(0, 0, 2), (2, 2, 3), (0, 3, 2), (0, 7, 0)])
def test_levels_must_descend(levels):
    with pytest.raises(InputError, match="heading level"):
        Levels(*levels).check()


def test_a_campaign_outlives_its_book(researcher):
    book = make_book()
    runs = [make_run(book, system, book.collection.entries.all()).pk for system in ("local", "joint")]
    create_campaign(researcher, "Study", kind="rating", runs=runs)
    shown = list(ItemPicture.objects.select_related("image"))
    delete_book(book, agreeing_owner())
    assert shown and list(ItemPicture.objects.order_by("pk")) == shown
    assert all(read_file(exhibit.image.path("display")) for exhibit in shown)


def test_a_subject_comes_from_the_title_until_someone_corrects_it(db):
    assert book_from_markdown("# Bees\n\nThey fly.").subject == ""
    book = book_from_markdown("# Physics\n\nThings fall.")
    assert book.subject == "science"
    set_subject(book, "mechanics")
    assert book_from_markdown("# Physics\n\nThings fall fast.").subject == "mechanics"

"""An export has the order that Curate showed. Each paragraph and caption here has one word that ends in "q"."""

import re
import subprocess

import docx
import pytest
from django.urls import reverse
from lxml import etree

from assignment.book_export.exporting import export_book
from assignment.curation.order import belong_together
from retrieval.books.importing import import_books
from retrieval.models.books import Paragraph, Subsection
from retrieval.readers.structure import Block
from tests.factories.bank import make_entries, photo
from tests.factories.books import epub, unzipped
from tests.factories.curation import act, approve, cards_of

MARKDOWN = """# Earth

## Rocks

### Granite

Hardq rocks last long.

![](rock.jpg)

Figure 1. A greyq boulder

Threeq minerals make it:

- quartzq
- mica

Their shares varyq.

| Mineral | Share |
|---|---|
| feldsparq | most |

Table 1. Sharesq by weight

#### Uses

![](wall.jpg)

Figure 2. A wallq

Buildersq like it.

### Basalt

#### Colour

Darkq rocks cool fast.

![](lava.jpg)

Figure 3. Hotq lava

## Air

Thinq air is cold.
"""
SUFFIXES = [".docx", ".epub", ".html", ".md"]
W = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}


def marked_words(text):
    return re.findall(r"\b[A-Za-z]+\d*q\b", text)


def shown_in_curate(client, book):
    words = []
    for section in book.sections.all():
        page = etree.HTML(client.get(reverse("curation:section", args=[book.slug, section.pk])).content)
        for element in page.xpath("//*[@class='prose' or @class='own-figure' or @class='caption']"):
            words += marked_words(" ".join(element.itertext()))
    return words


def exported(book, path):
    export_book(book, path)
    text = subprocess.run(["pandoc", "-t", "plain", path], capture_output=True, text=True, check=True).stdout
    return marked_words(text.partition("Picture credits")[0])


def fill_every_place(book, editor):
    entries = make_entries(14, first_seed=100)
    number = 0
    for subsection in Subsection.objects.filter(section__book=book).order_by("-pk"):
        for place in range(subsection.paragraphs.count() + 1):
            approve(book, entries[number], subsection, place, editor, f"Added{number}q", "Described")
            number += 1


@pytest.mark.parametrize("source", [".md", ".docx", ".epub"])
def test_every_format_has_the_order_that_curate_shows(editor, editor_client, tmp_path, source):
    for seed, name in enumerate(["rock", "wall", "lava"]):
        (tmp_path / f"{name}.jpg").write_bytes(photo(seed))
    (tmp_path / "earth.md").write_text(MARKDOWN)
    if source != ".md":
        command = ["pandoc", "earth.md", "-f", "gfm", "-M", "pagetitle=Earth", "-o", f"earth{source}"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    book = import_books(tmp_path / f"earth{source}")[0].book
    fill_every_place(book, editor)

    shown = shown_in_curate(editor_client, book)
    line = re.sub(r"Added\d+q", "+", " ".join(shown))
    assert line.startswith("+ Hardq greyq + Threeq quartzq + + varyq + feldsparq Sharesq + + wallq Buildersq + + Darkq")
    for suffix in SUFFIXES:
        assert exported(book, tmp_path / f"out/earth{suffix}") == shown, suffix


def test_loose_text_and_pictures_in_an_epub_keep_their_order(editor, editor_client, tmp_path):
    page = (
        '<div>Firstq words.<p>Secondq one.</p><img src="a.jpg"/><p>Figure 1. A rockq</p>Thirdq one.<p>Endq.</p></div>'
    )
    (tmp_path / "a.epub").write_bytes(epub(page, extra={"OPS/text/a.jpg": photo(1)}))
    book = import_books(tmp_path / "a.epub")[0].book
    fill_every_place(book, editor)

    shown = shown_in_curate(editor_client, book)
    assert "rockq" in shown
    assert exported(book, tmp_path / "out.epub") == shown


@pytest.mark.parametrize(
    ("name", "last_words", "break_path"),
    [("waves", "The bottlenose", "w:r/w:br[@w:type='page']"), ("garden", "A seed germ", "w:pPr/w:sectPr")],
)
def test_a_picture_at_a_chapters_end_stays_before_the_break(editor, shared, tmp_path, name, last_words, break_path):
    book = import_books(shared / f"cases/manuscripts/{name}.docx")[0].book
    paragraph = Paragraph.objects.get(text__startswith=last_words)
    approve(book, make_entries(1)[0], paragraph.subsection, paragraph.position + 1, editor, "Ours")
    export_book(book, tmp_path / "out.docx")

    body = etree.fromstring(unzipped((tmp_path / "out.docx").read_bytes())["word/document.xml"])[0]
    [with_break] = body.xpath(f"w:p[{break_path}]", namespaces=W)
    assert "Ours" in "".join(with_break.getprevious().itertext())
    assert with_break.getnext().xpath("w:pPr/w:pStyle/@w:val", namespaces=W) == ["Heading1"]
    original = docx.Document(shared / f"cases/manuscripts/{name}.docx")
    widths = [section.page_width for section in docx.Document(tmp_path / "out.docx").sections]
    assert widths == [section.page_width for section in original.sections]


def test_a_picture_follows_the_captions_in_an_authors_word_file(editor, shared, tmp_path):
    book = import_books(shared / "cases/manuscripts/waves.docx")[0].book
    for entry, words in zip(make_entries(2), ["A seagull sitting", "Material"], strict=True):
        paragraph = Paragraph.objects.get(text__startswith=words)
        approve(book, entry, paragraph.subsection, paragraph.position + 1, editor, "Ours")
    export_book(book, tmp_path / "out.docx")

    texts = [paragraph.text for paragraph in docx.Document(tmp_path / "out.docx").paragraphs if paragraph.text]
    before_ours = [texts[at - 1][:10] for at, text in enumerate(texts) if "Ours" in text]
    assert before_ours == ["Figure 1.1", "Table 1.1 "]


def test_a_picture_follows_the_division_of_a_quarto_figure(editor, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo(1))
    figure = "::: {#fig-a}\n\n![](a.jpg)\n\nFigure 1. A rock\n\n:::\n"
    (tmp_path / "a.qmd").write_text(f"# Rocks\n\nHard.\n\n{figure}\nSoft.\n")
    book = import_books(tmp_path / "a.qmd")[0].book
    approve(book, make_entries(1)[0], Subsection.objects.get(), 1, editor, "Ours")
    export_book(book, tmp_path / "out/a.qmd")

    text = (tmp_path / "out/a.qmd").read_text()
    assert text.index(figure) < text.index("Ours") < text.index("Soft.")


def test_a_picture_can_open_a_file_that_has_no_heading(editor, tmp_path):
    (tmp_path / "a.md").write_text("---\ntitle: Rocks\n---\nHardq.\n")
    book = import_books(tmp_path / "a.md")[0].book
    approve(book, make_entries(1)[0], Subsection.objects.get(), 0, editor, "Oursq")

    assert exported(book, tmp_path / "out/a.md") == exported(book, tmp_path / "out/a.docx") == ["Oursq", "Hardq"]
    assert (tmp_path / "out/a.md").read_text().startswith("---\ntitle: Rocks\n---\n")


def test_pictures_at_one_place_keep_their_order_until_the_editor_changes_it(editor, api, tmp_path):
    (tmp_path / "a.md").write_text("# Rocks\n\nThey are hard.\n")
    book = import_books(tmp_path / "a.md")[0].book
    subsection = Subsection.objects.get()
    entries = make_entries(3)
    for entry, caption in zip(entries, ["Aq", "Bq", "Cq"], strict=True):
        approve(book, entry, subsection, 1, editor, caption)

    act(book, editor, "accept", entries[0], place=1, caption="Editedq")
    assert [card.caption for card in cards_of(book)] == ["Editedq", "Bq", "Cq"]

    address = f"/api/books/{book.slug}/curation/sections/{subsection.section_id}"
    moved = api.post(f"{address}/decisions/", {"version": 4, "action": "place", "entry": entries[2].pk, "position": 1})
    assert [card["caption"] for card in moved.json()["cards"]] == ["Editedq", "Cq", "Bq"]
    assert exported(book, tmp_path / "out.html") == ["Editedq", "Cq", "Bq"]

    undone = api.post(f"{address}/undo/", {"version": 5})
    assert [card["caption"] for card in undone.json()["cards"]] == ["Editedq", "Bq", "Cq"]


@pytest.mark.parametrize(
    ("first", "second", "together"),
    [
        (("text", "There are two kinds."), ("list", "a"), True),
        (("text", "There are two kinds."), ("list", "<h4>Uses</h4>a"), False),
        (("text", "Its area is"), ("formula", "x"), True),
        (("text", "That is all."), ("table", "a"), False),
        (("text", "Tabelle 3: Die Höhen."), ("table", "a"), True),
        (("table", "a"), ("text", "Tabla 2.1 Alturas."), True),
        (("table", "a"), ("text", "Source: our own count."), True),
        (("table", "a"), ("text", "Tables are useful."), False),
        (("list", "a"), ("text", "Next."), False),
    ],
)
def test_what_no_picture_may_part(first, second, together):
    assert belong_together(Block(*first), Block(*second)) == together

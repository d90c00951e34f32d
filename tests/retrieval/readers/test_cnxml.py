import re

import pytest

from enrich_site.errors import InputError
from retrieval.books.importing import import_books
from retrieval.models.books import Book, Citation, Figure, Paragraph, Section, Subsection
from tests.factories.bank import photo
from tests.factories.books import zipped

pytestmark = pytest.mark.django_db

COLLECTION = """<col:collection xmlns="http://cnx.rice.edu/collxml" xmlns:col="http://cnx.rice.edu/collxml"
 xmlns:md="http://cnx.rice.edu/mdml"><metadata><md:title>{0}</md:title><md:slug>{0}</md:slug></metadata>
 <col:content><col:subcollection><md:title>Motion</md:title><col:content><col:module document="{1}"/>
 </col:content></col:subcollection></col:content></col:collection>"""
MODULE = """<document xmlns="http://cnx.rice.edu/cnxml" xmlns:m="http://www.w3.org/1998/Math/MathML">
<title>Speed</title><content>
<section class="learning-objectives"><title>Objectives</title><list><item>Learn</item></list>
  <para>Cars move (<link target-id="car"/>). <term class="no-emphasis">Galileo</term> timed
  balls.<footnote>In Padua.</footnote></para></section>
<figure id="car"><media alt="A red car"><image src="../../media/car.jpg"/></media>
  <caption>A car. (credit: Ann)</caption></figure>
<note class="os-teacher"><para>Ask the class.</para></note>
<section class="practice-problems"><title>Practice Problems</title><para>How fast?</para></section>
<section><section id="velocity"><title>Velocity</title>
  <para>A <term>vector</term> has an arrow, as <link target-id="car"/> shows:<list list-type="enumerated">
  <item>length</item></list></para>
  <equation><m:math><m:mfrac><m:mfenced><m:mi>d</m:mi></m:mfenced><m:mi>t</m:mi></m:mfrac></m:math></equation>
  <table><tgroup><colspec colname="a"/><colspec colname="b"/><tbody><row><entry namest="a" nameend="b">wide</entry>
  </row></tbody></tgroup></table>
  <note><title>Try it</title><exercise><problem><para>Draw one.</para>
  <figure><media><image src="../../media/grid.jpg"/></media></figure></problem></exercise></note>
  <section><title>Units</title><para>Metres a second.</para></section>
</section></section></content>
<glossary><definition><term>arrows</term><meaning>pointers</meaning></definition></glossary></document>"""
REPOSITORY = {
    "repo/collections/one.collection.xml": COLLECTION.format("one", "m1"),
    "repo/modules/m1/index.cnxml": MODULE,
    "repo/media/car.jpg": photo(1),
    "repo/media/grid.jpg": photo(2),
}


def import_zip(tmp_path, files, slug=""):
    (tmp_path / "book.zip").write_bytes(zipped(files))
    return import_books(tmp_path / "book.zip", slug)


def test_a_module_becomes_a_section(tmp_path):
    import_zip(tmp_path, REPOSITORY)
    assert list(Section.objects.values_list("key", "number", "chapter", "title")) == [("m1", "1.1", "Motion", "Speed")]
    assert list(Subsection.objects.values_list("key", "concepts")) == [
        ("m1", ["Speed", "Galileo"]),
        ("m1/velocity", ["Velocity", "vector", "arrows"]),
    ]
    paragraphs = list(Paragraph.objects.order_by("pk"))
    assert [(each.kind, each.text) for each in paragraphs] == [
        ("text", "Cars move. Galileo timed balls."),
        ("text", "A vector has an arrow, as the figure shows:"),
        ("list", "length"),
        ("formula", "(d)/t"),
        ("table", "Table 1.1\nwide"),
        ("text", "Units\nMetres a second."),
    ]
    assert "Figure 1.1" in paragraphs[0].html
    assert "<mfrac><mrow><mo>(</mo>" in paragraphs[3].html and '<td colspan="2">' in paragraphs[4].html
    figure = Figure.objects.get()
    assert (figure.entry.name, figure.entry.alt, figure.entry.author) == ("media/car.jpg", "A red car", "Ann")
    assert list(Citation.objects.order_by("pk").values_list("paragraph", "sentence", "bracketed")) == [
        (paragraphs[0].pk, 0, True),
        (paragraphs[1].pk, 0, False),
    ]


def test_a_slug_picks_one_of_several_books(tmp_path):
    files = REPOSITORY | {"repo/collections/two.collection.xml": COLLECTION.format("two", "m1")}
    assert [each.book.slug for each in import_zip(tmp_path, files, "two")] == ["two"]
    with pytest.raises(InputError, match=r"several books.*one, two"):
        import_zip(tmp_path, files, "three")


@pytest.mark.parametrize(("module", "cause"), [({}, "no such file"), ({"repo/modules/m2/index.cnxml": "<a>"}, "XML")])
def test_one_broken_book_stops_the_whole_repository(tmp_path, module, cause):
    files = REPOSITORY | {"repo/collections/two.collection.xml": COLLECTION.format("two", "m2")} | module
    with pytest.raises(InputError, match=f"m2/index.cnxml.*{cause}"):
        import_zip(tmp_path, files)
    assert not Book.objects.exists()


# <figure> and <image> elements, counted in the sources
@pytest.mark.parametrize(
    ("folder", "counts"),
    [
        ("physics", [(481, 569)]),
        ("psychology", [(352, 352)]),
        ("business-ethics", [(98, 99)]),
        ("us-history", [(598, 598)]),
        ("entrepreneurship", [(217, 217)]),
        ("introductory-statistics-bundle", [(269, 271), (356, 491)]),
    ],
)
def test_every_figure_of_the_real_books_is_stored_or_accounted_for(shared, folder, counts):
    stored = import_books(shared / "data/openstax" / folder)
    for each, (figures, images) in zip(stored, counts, strict=True):
        report = "\n".join(each.book.report)

        def reported(pattern, report=report):
            return sum(map(int, re.findall(pattern, report)))

        gold = Figure.objects.filter(subsection__section__book=each.book).count()
        assert gold + reported(r"not teaching text: (\d+)") + reported(r"Skipped: (\d+)") == figures
        assert figures + reported(r"not Gold: (\d+)") + reported(r"(\d+) × picture in a note") == images
        assert len(re.findall("(?m)^Skipped ", report)) == (folder == "us-history")
        texts = Paragraph.objects.filter(subsection__section__book=each.book).values_list("text", flat=True)
        assert not [text for text in texts if re.search(r"Figure \d+\.\d", text)]

"""Formulas, fallback content, outlines and furniture in EPUBs and web pages."""

import re
from html import unescape

import pytest

from retrieval.books.outline import cut, guess_levels
from retrieval.readers.formats import open_books
from retrieval.text.plain import plain
from tests.factories.bank import photo
from tests.factories.books import epub, read_file, unzipped, zipped

MATHML = (
    "<math><semantics><msup><mi>r</mi><mn>2</mn></msup>"
    '<annotation encoding="application/x-tex">r^2</annotation></semantics></math>'
)


def taught(book):
    return [plain(block.html) for block in book.blocks if block.teaching and block.kind not in ("heading", "figure")]


def gold(book):
    return [block.picture for block in book.blocks if block.kind == "figure" and block.teaching]


def tex_in(book):
    return [unescape(tex) for block in book.blocks for tex in re.findall('x-tex">([^<]*)', block.html)]


def outline(book):
    sections = cut(book, guess_levels(book.blocks))
    return [(str(section.title), [part.title for part in section.subsections[1:]]) for section in sections]


def case(shared, name):
    with open_books(next((shared / "cases" / name).iterdir())) as [book]:
        return book


def with_contents(data, entries):
    """The EPUB with this list of links as its table of contents."""
    files = unzipped(data)
    nav = b'<item id="nav" href="text/nav.xhtml" properties="nav" media-type="application/xhtml+xml"/></manifest>'
    files["OPS/book.opf"] = files["OPS/book.opf"].replace(b"</manifest>", nav)
    files["OPS/text/nav.xhtml"] = f"<html><body><nav><ol>{entries}</ol></nav></body></html>"
    del files["OPS/toc.ncx"]
    return zipped(files)


def entry(href, title, below=""):
    return f'<li><a href="{href}">{title}</a><ol>{below}</ol></li>'


def test_pressbooks_formula_pictures(shared):
    book = case(shared, "epub-formula-images")
    assert tex_in(book) == ["r", r"A=\pi r^2"]
    assert re.fullmatch(r"A circle of radius r has the area A ?= ?πr(²|\^2) on paper\.", taught(book)[0])
    assert [block.kind for block in book.blocks] == ["heading", "text"]


@pytest.mark.parametrize(
    "formula",
    [
        '<img class="ql-img-displayed-equation" alt="\\[ r^2 \\]" src="a.png">',
        '<img alt="$r^2$" src="a.png">',
        '<img class="equation_image" alt="LaTeX: r^2" src="a.png">',
        '<img src="https://latex.codecogs.com/png.latex?r%5E2">',
        f'<span class="katex"><span class="katex-mathml">{MATHML}</span><span class="katex-html">r2</span></span>',
        f"<mjx-container><svg><g></g></svg><mjx-assistive-mml>{MATHML}</mjx-assistive-mml></mjx-container>",
        '<span class="MathJax_Preview">r2</span><span class="MathJax">r2</span><script type="math/tex">r^2</script>',
        f'<span class="mwe-math-element"><span style="display: none">{MATHML}</span><img alt="r^2" src="a"></span>',
        '<span class="math inline">\\(r^2\\)</span>',
        '<span class="math">$r^2$</span>',
        "[latex]r^2[/latex]",
        "$latex r^2&amp;s=1$",
        "$$<br>r^2<br>$$",
    ],
)
def test_a_formula_is_kept_wherever_it_stands(tmp_path, formula):
    page = f"""<h1>On {formula}</h1><p><b>So</b> {formula} is it.<sup><a href="#fn1">1</a></sup></p>
    <table><tr><td>{formula}</td></tr></table><p id="fn1">Or {formula}.</p>
    <figure><img src="disc.png"><figcaption>Of {formula}</figcaption></figure>"""
    book, blocks = read_file(tmp_path, "a.html", page)
    assert tex_in(book) == ["r^2"] * 5
    assert [kind for kind, _ in blocks] == ["heading", "text", "table", "figure", "note"]
    assert re.fullmatch(r"So r(²|\^2) is it\.", blocks[1][1])
    assert gold(book) == ["disc.png"]


def test_what_only_looks_like_a_formula_stays(tmp_path):
    page = r"""<p>It costs $5 or $6, and <code>\(x\)</code> is code.</p>
    <p><img src="a.png" alt="The angle \theta of a ramp"></p><p><img src="b.png" alt="C:\Users\ann\b.png"></p>"""
    book, _ = read_file(tmp_path, "a.html", page)
    assert taught(book) == [r"It costs $5 or $6, and \(x\) is code."]
    assert gold(book) == ["a.png", "b.png"]


def test_commands_that_one_chapter_defines_serve_the_next(tmp_path):
    book, _ = read_file(tmp_path, "a.epub", epub(r"<p>\(\newcommand{\R}{\mathbb{R}}\)</p>", r"<p>In \(\R\).</p>"))
    assert taught(book) == ["In ℝ."]


@pytest.mark.parametrize(
    ("unreadable", "mark"),
    [
        (r"\(\frac{1}{\)", "[Formel]"),
        ('<img class="latex" alt="" src="a.png">', "[Formel]"),
        ('<img src="missing.png">', "[Bild]"),
        ('<img src="a.png" width="16" height="16">', "[Bild]"),
        ("<svg><circle r='1'/></svg>", "[Bild]"),
    ],
)
def test_what_cannot_be_read_leaves_a_mark_in_the_books_language(tmp_path, unreadable, mark):
    (tmp_path / "a.png").write_bytes(photo())
    book, _ = read_file(tmp_path, "a.html", f'<html lang="de"><h1>Kreise</h1><p>Es gilt {unreadable} immer.</p>')
    assert taught(book) == [f"Es gilt {mark} immer."]
    assert "a.png" not in gold(book)
    assert "missing" in unreadable or "under “Kreise”" in book.lost.describe()[0]


def test_figures_that_stand_in_for_a_widget(shared):
    book = case(shared, "epub-object-fallback")
    assert gold(book) == ["a.png", "b.png"]
    assert book.lost.describe() == ["Not kept: 1 × embedded object (c0.xhtml, under “Frogs”)."]


def test_other_fallback_content(tmp_path):
    body = f"""<p>So <epub:switch><epub:case>{MATHML}</epub:case>
    <epub:default>r squared</epub:default></epub:switch>.</p>
    <epub:switch><epub:case><molecule>H H O</molecule></epub:case>
    <epub:default><p>Water.</p></epub:default></epub:switch>
    <canvas><p>The curve rises.</p></canvas><video src="a.mp4">Ihr Gerät zeigt kein Video.</video>
    <object data="a.swf"><p>Your reading system does not support this.</p></object>
    <object data="map.svg" type="image/svg+xml">A map</object>"""
    book, _ = read_file(tmp_path, "a.epub", epub(body))
    assert tex_in(book) == ["r^2"]
    assert "squared" not in taught(book)[0]
    assert taught(book)[1:] == ["Water.", "The curve rises."]
    assert gold(book) == ["OPS/text/map.svg"]


def test_numbers_and_titles_in_lines_of_their_own(shared):
    book = case(shared, "epub-outline")
    sections = cut(book, guess_levels(book.blocks))
    assert [(section.number, section.title) for section in sections] == [
        ("I", "Leaves"),
        ("II", "Roots"),
        ("III", "Seeds"),
    ]
    assert taught(book)[0].startswith("Leaves turn")


@pytest.mark.parametrize(
    "chapter",
    [
        '<div class="chapter-title-wrap"><h3 class="chapter-number">{number}</h3><h2>{title}</h2>'
        '<h2 class="chapter-author">Ann</h2></div><p>Text.</p><h1>Uses</h1><p>More.</p>',
        "<h2>{number}</h2><p>{title}</p><p>Text.</p><h3>Uses</h3><p>More.</p>",
        "<h1>Earth</h1><h2>{title}</h2><p>Text.</p><h3>Uses</h3><p>More.</p>",
        '<p class="big">{title}</p><p>Text.</p><h1>Uses</h1><p>More.</p>',
        "<h{number}>{title}</h{number}><p>Text.</p><h4>Uses</h4><p>More.</p>",
        '<h1><img src="title.png"/></h1><p>Text.</p><h2>Uses</h2><p>More.</p>',
    ],
)
def test_the_table_of_contents_overrules_headings_that_mislead(tmp_path, chapter):
    data = epub(chapter.format(number=1, title="Leaves"), chapter.format(number=3, title="Roots"))
    data = with_contents(data, entry("c1.xhtml", "1. Leaves") + entry("c2.xhtml", "3. Roots"))
    book, _ = read_file(tmp_path, "a.epub", data)
    assert [(title.split()[-1], parts) for title, parts in outline(book)] == [("Leaves", ["Uses"]), ("Roots", ["Uses"])]
    assert taught(book) == ["Text.", "More."] * 2


def test_depth_comes_from_the_table_of_contents_if_all_headings_are_alike(tmp_path):
    chapters = [f'<h1>{title}</h1><p>Text.</p><h1 id="u">Uses</h1><p>More.</p><p id="k">Last.</p>' for title in "AB"]
    entries = ""
    for file, title in (("c1.xhtml", "A"), ("c2.xhtml", "B")):
        entries += entry(file, title, entry(f"{file}#u", "Uses") + entry(f"{file}#k", "Kinds"))
    book, _ = read_file(tmp_path, "a.epub", with_contents(epub(*chapters), entries))
    assert outline(book) == [("A", ["Uses", "Kinds"]), ("B", ["Uses", "Kinds"])]


def test_headings_that_nest_say_more_than_a_flat_table_of_contents(tmp_path):
    chapters = [f'<h1>{title}</h1><p>Text.</p><h2 id="u">Uses</h2><p>More.</p>' for title in "AB"]
    entries = (
        entry("c1.xhtml", "A") + entry("c1.xhtml#u", "Uses") + entry("c2.xhtml", "B") + entry("c2.xhtml#u", "Uses")
    )
    book, _ = read_file(tmp_path, "a.epub", with_contents(epub(*chapters), entries))
    assert outline(book) == [("A", ["Uses"]), ("B", ["Uses"])]


def test_furniture_is_reported_with_its_place(shared):
    book = case(shared, "page-furniture")
    assert taught(book) == ["A glacier dug this lake long ago, and melted snow keeps it full."]
    assert book.lost.describe() == [
        "Not kept: 1 × line of coordinates (under “Lakes”).",
        "Not kept: 1 × line of navigation (under “Lakes”).",
    ]


@pytest.mark.parametrize(
    ("line", "is_taught"),
    [
        ('<p><a href="a.html">Previous</a> | <a href="b.html">Up</a> | <a href="c.html">Next</a></p>', False),
        ('<p>Next: <a href="c.html">Rivers</a>, Up: <a href="b.html">Water</a></p>', False),
        ('<p><a href="#top">Back to top</a></p>', False),
        ('<p><a href="c.html" rel="next">Fiumi</a></p>', False),
        ('<div class="navfooter"><table><tr><td><a href="c.html">Rivers</a></td><td>2</td></tr></table></div>', False),
        ('<p><b>Parent topic:</b> <a href="b.html">Water</a></p>', False),
        ('<p>Next, we look at <a href="c.html">rivers</a>.</p>', True),
        ('<section id="coordinates"><p>Coordinates: 47°N names a circle around the Earth.</p></section>', True),
        ('<p><a href="https://example.org">A film on lakes</a></p>', True),
    ],
)
def test_lines_of_navigation(tmp_path, line, is_taught):
    book, _ = read_file(tmp_path, "a.epub", epub(f"<h1>Lakes</h1><p>They are deep.</p>{line}"))
    assert len(taught(book)) == 1 + is_taught

"""Stored HTML is valid, whatever the author's was. epubcheck is the judge."""

import random
import re
import zipfile

import pytest

from retrieval.readers.markup import parse_html, sanitised
from retrieval.readers.valid import valid_html
from retrieval.text.plain import word_set
from tests.factories.books import epub, read_file, unzipped
from tests.factories.epubcheck import epubcheck

TAGS = sorted(word_set("p ul ol li dl dt dd blockquote pre code table caption thead tfoot tr td th em sup dfn ruby rt"))
ATTRIBUTES = ["", "", "", ' colspan="50%"', ' type="disc"', ' value="3"', ' start="x"']
NAVIGATION = (
    '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"><head><title>T</title></head>'
    '<body><nav epub:type="toc"><ol><li><a href="text/c1.xhtml">T</a></li></ol></nav></body></html>'
)


def tangle(chance, depth=4):
    if not depth or chance.random() < 0.25:
        return f" w{chance.randrange(1000)} "
    tag = chance.choice(TAGS)
    content = "".join(tangle(chance, depth - 1) for _ in range(chance.randrange(4)))
    return f"<{tag}{chance.choice(ATTRIBUTES)}>{content}</{tag}>"


def stored_tangles(count):
    chance = random.Random(1)
    return [sanitised(parse_html(f"<blockquote>{tangle(chance)}</blockquote>", "test")) for _ in range(count)]


@pytest.mark.parametrize(
    ("stored", "mended"),
    [
        ("<dl><dd>x</dd></dl>", "<blockquote><p>x</p></blockquote>"),
        ("<p><ruby>山<rt>やま</rt>川</ruby></p>", "<p><ruby>山<rt>やま</rt>川<rt></rt></ruby></p>"),
        ("<dl><dt>Term</dt></dl>", "<dl><dt>Term</dt><dd></dd></dl>"),
        ("<ol><li>a</li><ul><li>b</li></ul></ol>", "<ol><li>a<ul><li>b</li></ul></li></ol>"),
        ("<ul><li>a&nbsp;b</li></ul>", "<ul><li>a&nbsp;b</li></ul>"),
    ],
)
def test_what_is_stored_already_is_mended(stored, mended):
    assert valid_html(stored) == mended


def test_a_formula_that_a_wiki_indents_is_a_formula(tmp_path):
    _, blocks = read_file(tmp_path, "a.html", "<p>So:</p><dl><dd><math><mi>x</mi></math></dd></dl>")
    assert blocks == [("text", "So:"), ("formula", "x")]


def test_mending_loses_no_word():
    for html in stored_tangles(300):
        assert sorted(re.findall(r"w\d+", valid_html(html))) == sorted(re.findall(r"w\d+", html))


def test_any_tangle_is_valid_once_mended(tmp_path):
    body = "\n".join(valid_html(html).replace("<br>", "<br/>") for html in stored_tangles(500))
    files = unzipped(epub(body))
    files["OPS/nav.xhtml"] = NAVIGATION
    package = files["OPS/book.opf"].decode()
    package = package.replace("</metadata>", '<meta property="dcterms:modified">2026-01-01T00:00:00Z</meta></metadata>')
    item = '<item id="nav" href="nav.xhtml" properties="nav" media-type="application/xhtml+xml"/>'
    files["OPS/book.opf"] = package.replace("</manifest>", f"{item}</manifest>")
    with zipfile.ZipFile(tmp_path / "a.epub", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    epubcheck(tmp_path / "a.epub")

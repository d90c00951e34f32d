"""Generated pages that mix every construct of the web readers."""

import random
import re

import pytest

from tests.factories.books import epub, read_file

PIECES = [
    *[f"<{tag}>{{}}</{tag}>" for tag in ("p", "div", "h1", "h2", "sup", "em", "object", "hgroup", "header", "figure")],
    '<p id="n{number}">{}</p>',
    '<ol><li id="n{number}">{}</li></ol>',
    '<dl><dt id="n{number}">1</dt><dd>{}</dd></dl>',
    '<aside epub:type="footnote" id="n{number}">{}</aside>',
    '<span class="footnote">{}</span>',
    '<span class="katex">{}</span>',
    '<div dir="rtl">{}</div>',
    "<table><tr><td>{}</td></tr></table>",
    '<a epub:type="noteref" href="#n{number}">{number}</a>{}',
    '<sup><a id="n{number}" href="#n1">{number}</a></sup>{}',
    '<a epub:type="noteref" href="c2.xhtml#n{number}">{number}</a>{}',
    '<a href="c2.xhtml">Next</a>{}',
    '<img src="a.png" class="latex" alt="x^{number}"/>{}',
    '<img src="a.png"/>{}',
    r"\(y_{number}\){}",
    "<br/>{}",
]


def tangle(chance, depth):
    if not depth:
        return f" word{chance.randrange(10**6)}x "
    content = "".join(tangle(chance, chance.randrange(depth)) for _ in range(chance.randrange(1, 4)))
    return chance.choice(PIECES).format(content, number=chance.randrange(1, 5))


def declared_text(content):
    """The import's own check reports plain text. The readers report elements."""
    return "" if isinstance(content, str) else "".join(content.itertext())


@pytest.mark.parametrize("name", ["a.html", "a.epub"])
def test_every_word_is_stored_or_reported_and_every_mark_has_its_note(tmp_path, name):
    for seed in range(60):
        chance = random.Random(seed)
        chapters = ["<p>Text.</p>" + "".join(tangle(chance, 4) for _ in range(4)) for _ in range(2)]
        source = "".join(chapters)
        book, _ = read_file(tmp_path, name, epub(*chapters) if name == "a.epub" else source)

        stored = "".join(block.html for block in book.blocks)
        reported = "".join(declared_text(entry.content) for entry in book.lost.entries)
        assert set(re.findall(r"word\d+x", source)) <= set(re.findall(r"word\d+x", stored + reported)), seed
        keys = [block.key for block in book.blocks if block.kind == "note"]
        assert len(keys) == len(set(keys)), seed
        assert set(re.findall('href="#([^"]*)', stored)) <= set(keys), seed

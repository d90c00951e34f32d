"""What the block reader keeps of the tree that any reader hands it."""

import pytest

from retrieval.readers.blocks import read_blocks
from retrieval.readers.markup import parse_html
from retrieval.readers.omissions import Omissions

MARK = '<sup><a role="doc-noteref" href="#note-a">1</a></sup>'


def blocks_of(html):
    return read_blocks(parse_html(html, "test"), Omissions())


@pytest.mark.parametrize(
    "html",
    [
        f"<p>Ice floats.{MARK}</p>",
        "<p><u>Under</u> <ruby>山<rt>やま</rt></ruby></p>",
        '<ol type="a" start="7"><li>One</li></ol>',
        '<p>So <span class="unread">[formula]</span> holds.</p>',
        '<p dir="rtl">DNA هو <span dir="ltr">C++</span></p>',
    ],
)
def test_shared_conventions_are_kept(html):
    assert [block.html for block in blocks_of(html)] == [html]


@pytest.mark.parametrize(
    ("html", "kept"),
    [
        ('<p><a href="#note-a" id="main" role="doc-noteref"><sup>1</sup></a></p>', f"<p>{MARK}</p>"),
        ('<p id="main"><a href="#note-a">No mark</a> <a href="#main">here</a></p>', "<p>No mark here</p>"),
        ('<p><a role="doc-noteref" href="/books/">1</a><span class="button">2</span></p>', "<p>12</p>"),
        ('<div dir="rtl"><p> نص</p></div>', '<p dir="rtl">نص</p>'),
        ('<p dir="ltr"><span dir="ltr">Plain</span></p>', "<p>Plain</p>"),
    ],
)
def test_markup_is_brought_to_one_form(html, kept):
    assert [block.html for block in blocks_of(html)] == [kept]


def test_a_note_is_one_block_after_the_text():
    note = '<aside role="doc-footnote" id="note-a" data-number="1"><p>One.</p><p>Two.<img src="a.png"></p></aside>'
    blocks = blocks_of(f"<p>First.{MARK}</p>{note}<p>Last.</p>")
    assert [(block.kind, block.teaching) for block in blocks] == [
        ("text", True),
        ("text", True),
        ("note", False),
        ("figure", False),
    ]
    assert (blocks[2].key, blocks[2].number, blocks[2].html) == ("note-a", "1", "<p>One.</p><p>Two.</p>")

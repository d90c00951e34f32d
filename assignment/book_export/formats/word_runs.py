"""Runs and paragraphs, the smallest parts of a Word document, in either direction."""

from html import escape

import regex

_RIGHT = r"\p{Bidi_Class=R}\p{Bidi_Class=AL}"
_LEFT = r"\p{Bidi_Class=L}"
# From one letter to the last of its direction, with the spaces, signs and digits between.
_RIGHT_TO_LEFT = regex.compile(rf"([{_RIGHT}](?:[^{_LEFT}]*[{_RIGHT}])?\p{{Mark}}*)")
_LEFT_TO_RIGHT = regex.compile(rf"([{_LEFT}](?:[^{_RIGHT}]*[{_LEFT}])?[\p{{Mark}}0-9]*)")

BOLD = "<w:b/><w:bCs/>"  # Word formats right-to-left scripts apart.
SMALL_PRINT = '<w:sz w:val="14"/><w:szCs w:val="14"/>'
LINE_BREAK = "<w:r><w:br/></w:r>"


def run(text: str, looks: str = "", rtl: bool = False) -> str:
    """Text as runs. `looks` is the XML of its formatting, and `rtl` says that its paragraph runs right to left."""
    against_the_paragraph = _LEFT_TO_RIGHT if rtl else _RIGHT_TO_LEFT
    xml = ""
    for index, stretch in enumerate(against_the_paragraph.split(text)):
        runs_with_paragraph = index % 2 == 0
        xml += _one_run(stretch, f"{looks}<w:rtl/>" if runs_with_paragraph == rtl else looks)
    return xml


def _one_run(text: str, looks: str) -> str:
    if not text:
        return ""
    properties = f"<w:rPr>{looks}</w:rPr>" if looks else ""
    content = escape(text, quote=False).replace("\n", '</w:t><w:br/><w:t xml:space="preserve">')
    return f'<w:r>{properties}<w:t xml:space="preserve">{content}</w:t></w:r>'


def paragraph(runs: str, style: str = "", flow: str = "", layout: str = "", rtl: bool = False) -> str:
    """Word's schema puts the direction between the settings of `flow` (breaks, numbers) and `layout` (spacing)."""
    style = f'<w:pStyle w:val="{escape(style)}"/>' if style else ""
    direction = "<w:bidi/>" if rtl else ""
    return f"<w:p><w:pPr>{style}{flow}{direction}{layout}</w:pPr>{runs}</w:p>"


def ruby(base: str, reading: str) -> str:
    """Runs with the runs of their reading above them."""
    settings = (
        '<w:rubyPr><w:rubyAlign w:val="distributeSpace"/><w:hps w:val="11"/><w:hpsRaise w:val="20"/>'
        '<w:hpsBaseText w:val="22"/><w:lid w:val="ja-JP"/></w:rubyPr>'
    )
    return f"<w:r><w:ruby>{settings}<w:rt>{reading}</w:rt><w:rubyBase>{base}</w:rubyBase></w:ruby></w:r>"

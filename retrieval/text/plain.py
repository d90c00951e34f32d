"""From a paragraph's sanitised HTML to its plain text, sentences and citations."""

import re
import unicodedata
from bisect import bisect_right
from html import unescape
from typing import NamedTuple

from retrieval.text.references import BRACKETED, INLINE, NOTE_MARK, erase, reword, stand_in
from retrieval.text.scripts import write_scripts

_MATH = re.compile(r'<math\b[^>]*? alttext="([^"]*)".*?</math>', re.DOTALL)
_RUBY_READING = re.compile(r"<(r[tp])\b[^>]*>.*?</\1>", re.DOTALL)
_CELL_END = re.compile(r"(?:</p>\s*)?</t[dh]>\s*<t[dh]\b[^>]*>(?:\s*<p>)?")
_BREAK = re.compile(r"<(?:br|/?(?:p|li|tr|dt|dd|h\d|caption|blockquote))\b[^>]*>")
_TAG = re.compile(r"<[^>]*>")
_SPACE_BEFORE_POINTER = re.compile(rf" ({BRACKETED}+)(?=[\s.,;:!?]|$)")
_SPACE_AFTER_POINTER = re.compile(rf"(?m)^({BRACKETED}+)\s+")
_CREDIT = re.compile(r"(?i)\((?:credits?|attribution)\b:?(.{1,1500})\)[.\s]*$")
# No database or XML file takes these; the last two are the stand-ins of `references`.
_UNUSABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff\ufeff\xad\ufdd0\ufdd1]")
_STAND_IN = re.compile(f"[{INLINE}{BRACKETED}]")


class FigureCitation(NamedTuple):
    sentence: int  # its index in the paragraph
    figure: str  # the figure's key
    bracketed: bool


def plain(html: str) -> str:
    """One line for each paragraph, list item and table row; formulas, powers and indices on that line."""
    if "<" in html:
        html = _without_markup_in_formulas(html)
        html = NOTE_MARK.sub("", html)
        html = _RUBY_READING.sub("", html)
        html = write_scripts(html)
        html = _CELL_END.sub(" | ", html)
        html = _BREAK.sub("\n", html)
        html = _TAG.sub("", html)
    lines = [" ".join(line.split()) for line in unescape(html).split("\n")]
    return "\n".join(line for line in lines if line)


def usable(text: str) -> str:
    """The text without the characters that cannot be stored or exported."""
    return _UNUSABLE.sub("", text).replace("\f", "\n").replace("\v", "\n")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def without_accents(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def one_line(html: str) -> str:
    return plain(html).replace("\n", " ")


def split_credit(caption: str) -> tuple[str, str]:
    """A caption without its closing "(credit: …)", and that credit."""
    found = _CREDIT.search(caption)
    if not found:
        return caption, ""
    return caption[: found.start()].rstrip(), found[1].strip()


def analyse(html: str, language: str) -> tuple[str, list[tuple[int, int]], list[FigureCitation]]:
    """The text without references to figures, its sentences, and which of them cited what."""
    html, keys = stand_in(_without_markup_in_formulas(html))
    marked = plain(html)
    if keys:
        marked = _SPACE_BEFORE_POINTER.sub(r"\1", marked)
        marked = _SPACE_AFTER_POINTER.sub(r"\1", marked)
        marked = reword(marked, language)
    text = erase(marked).rstrip()
    sentences = split_sentences(text, language)
    if not sentences:
        return text, [], []
    return text, sentences, _citations(marked, keys, sentences)


def _citations(marked: str, keys: list[str], sentences: list[tuple[int, int]]) -> list[FigureCitation]:
    """`marked` is the text with a stand-in for each of `keys`. The sentences are spans of the text without them."""
    sentence_starts = [start for start, _ in sentences]
    citations = []
    for earlier_marks, (mark, cited_keys) in enumerate(zip(_STAND_IN.finditer(marked), keys, strict=False)):
        character_before = mark.start() - earlier_marks - 1
        sentence = max(0, bisect_right(sentence_starts, character_before) - 1)
        for key in cited_keys.split():
            citations.append(FigureCitation(sentence, key, bracketed=mark[0] == BRACKETED))
    return list(dict.fromkeys(citations))


def split_sentences(text: str, language: str) -> list[tuple[int, int]]:
    """Half-open spans, without the space around them. No sentence runs over a line's end."""
    from sentencex import get_sentence_boundaries  # A large compiled library, which few pages need.

    language_code = language.split("-")[0]
    spans = []
    line_start = 0
    for line in text.split("\n"):
        for found in get_sentence_boundaries(language_code, line):
            piece = line[found["start_index"] : found["end_index"]]
            sentence = piece.strip()
            if sentence:
                start = line_start + found["start_index"] + piece.index(sentence)
                spans.append((start, start + len(sentence)))
        line_start += len(line) + 1
    return spans


def _without_markup_in_formulas(html: str) -> str:
    return _MATH.sub(_formula_text, html) if "<math" in html else html


def _formula_text(formula: re.Match[str]) -> str:
    """`alttext` holds wide signs in place of angle brackets."""
    return formula[1].replace("＜", "&lt;").replace("＞", "&gt;")

"""References to figures. They would give Gold away, so queries and raters never get them.

In stored HTML a reference is `<span data-figure="key">Figure 4.2</span>`.
"""

import re
from collections.abc import Callable

from retrieval.text.words import LANGUAGES, words_for

# Stand-ins for a reference while text is worked on. Unicode keeps them for such internal use.
INLINE = "\ufdd0"  # "Figure 2 shows"
BRACKETED = "\ufdd1"  # "(see Figure 2)"
NOTE_MARK = re.compile(r'<sup(?: data-note="[^"]*"|(?=><a role="doc-noteref"))>.*?</sup>')

_ENGLISH = r"Figures?|figures?|FIGURES?|[Ff]igs?\.|Fig|FIG\.?|Illustration"
_FIGURE_WORDS = {words.figure for words in LANGUAGES.values()}
_ILLUSTRATION_WORDS = {words.illustration for words in LANGUAGES.values()}
_ILLUSTRATION = "|".join(sorted(_ILLUSTRATION_WORDS))
_LISTED = "|".join(sorted((_FIGURE_WORDS | _ILLUSTRATION_WORDS) - {"Figure", "Illustration"}, reverse=True))
# The words that Enrich writes itself, and their inflected and shortened forms.
_FOREIGN = (
    r"\b(?:Abbildungen|Abb\.|[Ff]iguras?|figuur|figur|[Aa]fbeelding|[Rr]ysun\w{2}|[Rr]ys\.|[Oo]br\.|الشكل"
    rf"|[Рр]исун\w{{2,3}}|[Рр]ис\.|{_LISTED})|(?<![试試企意地])[图圖図]"
)
# Everyday words too, so these are references only in a book that has a picture of that name.
_NAMES = "Exhibit|Plate|Diagram|Image|Picture|Photo|Map"
_NUMBER = r"[A-Z]?\d+(?:[.\-–]\d+)*"
_END = r"(?:[a-z]|_\w+)?(?![A-Za-z0-9])"
_SPACE = r"(?:\s|&nbsp;)"
_LOOK = r"</?(?:em|strong|u)>"
# "Figure 4.2b". Its group is the number.
LABEL = re.compile(rf"(?:\b(?:{_ENGLISH}|{_NAMES})|{_FOREIGN})(?:{_SPACE}|{_LOOK})*({_NUMBER}){_END}")
_SERIES = rf"(?:(?:,|,? and|,? or| to| und| et| y){_SPACE}{_NUMBER}{_END})*"
_MARKED = re.compile(rf'<span data-figure="([^"]*)">((?:{_FOREIGN})(?![a-z]))?.*?</span>')
_EVERYDAY = re.compile(rf"figures?\D+\d+[^.]*|[图圖図]\d{{3,}}|(?:{_NAMES}).*")
# A typed reference. The other alternatives only skip what is marked already, code and tags.
_WRITTEN = re.compile(
    rf"{_MARKED.pattern}|<pre>(?s:.*?)</pre>|<[^>]*>"
    rf"|(?P<reference>(?=(?i:figures|figs|figuras|abbildungen)){LABEL.pattern}{_SERIES}|{LABEL.pattern})"
)
_SEE = r"see|also|cf|siehe|vgl|voir|la|ver|véase|vea|consulte|veja|vedi|zie|patrz|zob|см|انظر"
# What may stand in brackets beside a reference, and say nothing without it.
_FILLER = (
    rf"(?:{_FOREIGN}|[\s,;.&–参见見如-]|amp;|nbsp;|{_LOOK}|\([a-h]\)|\b(?:{_SEE}|e\.g|as|in|on|and|or|to"
    r"|the|shown|pictured|illustrated|depicted|compare|with|refer|left|right|top|bottom|above"
    r"|below|[a-h])\b)"
)
_POINTS = re.compile(rf"(?i)(?:\(|\b(?:{_SEE}|in) )$")
_POINTERS = rf"{_FILLER}{{0,30}}+{INLINE}(?:{_FILLER}|{INLINE}){{0,60}}+"
_SEMICOLON = r"(?<!&[gl]t)(?<!&amp)(?<!&nbsp);"
_BRACKETS = re.compile(
    rf"(?i){_SPACE}?[(\[（]{_POINTERS}[)\]）]|{_SEMICOLON}{_POINTERS}(?=\))|(?<=\(){INLINE}(?:, [a-z]+)?;{_SPACE}?"
)
_DOUBLED_STOP = re.compile(rf"([.,])({BRACKETED}+)\1")
_LINK = re.compile(r"</?a(?: [^>]*)?>")
_INLINE_IN_CONTEXT = re.compile(rf"(?:\b([Tt]he|[Tt]his|[Ll]a) |({_FOREIGN}))?{INLINE}")


def series(reference: str) -> str:
    """The word that names a numbering apart from the figures', such as "Map", or "" for a figure."""
    named = re.match(f"{_NAMES}|{_ILLUSTRATION}", reference)
    return named[0] if named else ""


def mark_written(html: str, key_of: Callable[[str], str]) -> str:
    """Mark the references that are typed rather than linked. `key_of` looks up a number."""
    if not LABEL.search(html):
        return html

    def mark(match: re.Match[str]) -> str:
        if not match["reference"]:
            return match[0]
        reference = re.sub(_LOOK, "", match[0])
        numbers = re.findall(_NUMBER, reference)
        keys = " ".join(key_of(series(reference) + number) for number in numbers).strip()
        if not keys and _is_everyday_wording(reference, html, match.start()):
            return match[0]
        return f'<span data-figure="{keys}">{reference}</span>{_looks_in(match[0])}'

    return _WRITTEN.sub(mark, html)


def _is_everyday_wording(reference: str, html: str, start: int) -> bool:
    """As in "the sales figures 2019", "a figure 8" and "Plate 1 is charged", but not "see figure 8"."""
    if not _EVERYDAY.fullmatch(reference):
        return False
    is_pointed_at = _POINTS.search(html, max(0, start - 8), start)
    return bool(series(reference)) or not is_pointed_at


def stand_in(html: str) -> tuple[str, list[str]]:
    """Put one INLINE or BRACKETED in each reference's place, and give their keys in order."""
    keys = [key for key, _ in _MARKED.findall(html)]
    if not keys:
        return html, []
    html = _MARKED.sub(rf"\2{INLINE}", html)
    html = _BRACKETS.sub(_bracketed_stand_ins, html)
    return _DOUBLED_STOP.sub(r"\1\2", html), keys


def _bracketed_stand_ins(brackets: re.Match[str]) -> str:
    """Of the brackets, keep only a mark for each reference, and the tags whose partner is outside."""
    unpaired_looks = re.sub(r"<(\w+)></\1>", "", _looks_in(brackets[0]))
    return BRACKETED * brackets[0].count(INLINE) + unpaired_looks


def _looks_in(html: str) -> str:
    """Its tags for italics, bold and underlining, and nothing else."""
    return "".join(re.findall(_LOOK, html))


def reword(text: str, language: str = "") -> str:
    """Say "the figure" for each INLINE, and keep the stand-in after it.

    Another language keeps the author's word and article. Where that word is also English, as "Fig." is, it gets
    its own word for a figure.
    """
    if INLINE not in text:
        return text
    book_words = words_for(language, text)
    is_english = book_words.language == "en" and language.lower()[:2] in ("", "en")

    def words(match: re.Match[str]) -> str:
        article, foreign_word = match.groups()
        if foreign_word:
            return match[0]
        if article:
            return f"{article} {book_words.within_sentence(book_words.figure)}{INLINE}"
        before = text[max(0, match.start() - 3) : match.start()].rstrip(f" {BRACKETED}")
        opens_sentence = not before or before[-1] in ".!?\n>"
        if is_english:
            return f"{'The' if opens_sentence else 'the'} figure{INLINE}"
        if opens_sentence:
            return book_words.figure + INLINE
        return book_words.within_sentence(book_words.figure) + INLINE

    return _INLINE_IN_CONTEXT.sub(words, text)


def erase(text: str) -> str:
    """The text without its stand-ins."""
    return text.replace(INLINE, "").replace(BRACKETED, "")


def blind(html: str) -> str:
    """The HTML as raters get it: without links and figure numbers."""
    without_links = _LINK.sub("", html)
    marked, _ = stand_in(without_links)
    return erase(reword(marked))

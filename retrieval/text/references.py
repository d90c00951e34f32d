"""References to figures. They would give Gold away, so queries and raters never get them.

In stored HTML a reference is `<span data-figure="key">Figure 4.2</span>`.
"""

import re
from collections.abc import Callable

# Stand-ins for a reference while text is worked on. Unicode keeps them for such internal use.
INLINE, BRACKETED = "\ufdd0", "\ufdd1"
NOTE_MARK = re.compile(r'<sup data-note="[^"]*">.*?</sup>')

_ENGLISH = r"Figures?|figures?|FIGURES?|[Ff]igs?\.|Fig|FIG\.?|Illustration"
_FOREIGN = (
    r"\b(?:Abbildung(?:en)?|Abb\.|[Ff]iguras?|[Ff]iguur|[Ff]igur|[Aa]fbeelding|[Rr]ysun\w{2}|[Rr]ys\.|[Oo]br\.|Kuva"
    r"|Şekil|Gambar|Hình|[Рр]исун\w{2,3}|[Рр]ис\.|Σχήμα|Εικόνα|그림)|(?<![试試企意地])[图圖図]"
)
# Everyday words too, so these are references only in a book that has a picture of that name.
_NAMES = "Exhibit|Plate|Diagram|Image|Picture|Photo|Map"
_NUMBER = r"[A-Z]?\d+(?:[.\-–]\d+)*"
_END = r"(?:[a-z]|_\w+)?(?![A-Za-z0-9])"
_SPACE = r"(?:\s|&nbsp;)"
_LOOK = r"</?(?:em|strong|u)>"
LABEL = re.compile(rf"(?:\b(?:{_ENGLISH}|{_NAMES})|{_FOREIGN})(?:{_SPACE}|{_LOOK})*({_NUMBER}){_END}")
_SERIES = rf"(?:(?:,|,? and|,? or| to| und| et| y){_SPACE}{_NUMBER}{_END})*"
_MARKED = re.compile(rf'<span data-figure="([^"]*)">((?:{_FOREIGN})(?![a-z]))?.*?</span>')
_WRITTEN = re.compile(
    rf"{_MARKED.pattern}|<pre>(?s:.*?)</pre>|<[^>]*>"
    rf"|(?P<reference>(?=(?i:figures|figs|figuras|abbildungen)){LABEL.pattern}{_SERIES}|{LABEL.pattern})"
)
_SEE = r"see|also|cf|siehe|vgl|voir|la|ver|véase|veja|vedi|zie|см"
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
    """Maps, plates and the pictures that an export has added are numbered apart from figures."""
    return named[0] if (named := re.match(f"{_NAMES}|Illustration", reference)) else ""


def mark_written(html: str, key_of: Callable[[str], str]) -> str:
    """Mark the references that are typed rather than linked. `key_of` looks up a number."""

    def mark(match: re.Match[str]) -> str:
        if not match["reference"]:
            return match[0]
        reference, looks = re.sub(_LOOK, "", match[0]), "".join(re.findall(_LOOK, match[0]))
        keys = " ".join(key_of(series(reference) + number) for number in re.findall(_NUMBER, reference)).strip()
        # "the sales figures 2019", "a figure 8", "Plate 1 is charged"
        everyday = re.fullmatch(rf"figures?\D+\d+[^.]*|[图圖図]\d{{3,}}|(?:{_NAMES}).*", reference)
        if (
            not keys
            and everyday
            and (series(reference) or not _POINTS.search(html, max(0, match.start() - 8), match.start()))
        ):
            return match[0]
        return f'<span data-figure="{keys}">{reference}</span>{looks}'

    return _WRITTEN.sub(mark, html) if LABEL.search(html) else html


def stand_in(html: str) -> tuple[str, list[str]]:
    """Put one INLINE or BRACKETED in each reference's place, and give their keys in order."""
    if not (keys := [key for key, _ in _MARKED.findall(html)]):
        return html, []
    html = _MARKED.sub(rf"\2{INLINE}", html)
    html = _BRACKETS.sub(lambda match: BRACKETED * match[0].count(INLINE) + _unpaired_looks(match[0]), html)
    return _DOUBLED_STOP.sub(r"\1\2", html), keys


def _unpaired_looks(html: str) -> str:
    return re.sub(r"<(\w+)></\1>", "", "".join(re.findall(_LOOK, html)))


def reword(text: str) -> str:
    """Say "the figure" for each INLINE, and keep the stand-in after it. Another language keeps its own word."""

    def words(match: re.Match[str]) -> str:
        before = text[max(0, match.start() - 3) : match.start()].rstrip(f" {BRACKETED}")
        opens = not before or before[-1] in ".!?\n>"
        return match[0] if match[2] else f"{match[1] or ('The' if opens else 'the')} figure{INLINE}"

    return _INLINE_IN_CONTEXT.sub(words, text) if INLINE in text else text


def erase(text: str) -> str:
    return text.replace(INLINE, "").replace(BRACKETED, "")


def blind(html: str) -> str:
    return erase(reword(stand_in(_LINK.sub("", html))[0]))

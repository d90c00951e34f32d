"""References to figures. They would give Gold away, so queries and raters never get them.

In stored HTML a reference is `<span data-figure="key">Figure 4.2</span>`.
"""

import re
from collections.abc import Callable

# Stand-ins for a reference while text is worked on. Unicode keeps them for such internal use.
INLINE, BRACKETED = "\ufdd0", "\ufdd1"
NOTE_MARK = re.compile(r'<sup data-note="[^"]*">.*?</sup>')

_WORD = r"\b(?:Figures?|figures?|FIGURES?|[Ff]igs?\.|Fig|FIG\.?|Abbildung|Abb\.|Figura|Illustration)"
_NUMBER = r"[A-Z]?\d+(?:[.\-–]\d+)*"
_SPACE = r"(?:\s|&nbsp;)"
LABEL = re.compile(rf"{_WORD}{_SPACE}*({_NUMBER})[a-z]?\b")
_SERIES = rf"(?:(?:,|,? and|,? or| to){_SPACE}{_NUMBER}[a-z]?\b)*"
_MARKED = re.compile(r'<span data-figure="([^"]*)">.*?</span>')
_WRITTEN = re.compile(
    rf"{_MARKED.pattern}|<[^>]*>|(?P<reference>(?=(?i:figures|figs)){LABEL.pattern}{_SERIES}"
    rf"|{LABEL.pattern})"
)
_FILLER = (
    r"(?:[\s,;.&–-]|amp;|nbsp;|</?(?:em|strong)>|\([a-h]\)|\b(?:see|also|cf|e\.g|as|in|on|and|or|to"
    r"|the|shown|pictured|illustrated|depicted|compare|with|refer|left|right|top|bottom|above"
    r"|below|[a-h])\b)"
)
_POINTERS = rf"{_FILLER}{{0,30}}+{INLINE}(?:{_FILLER}|{INLINE}){{0,60}}+"
_BRACKETS = re.compile(rf"(?i){_SPACE}?[(\[]{_POINTERS}[)\]]|;{_POINTERS}(?=\))|(?<=\(){INLINE};{_SPACE}?")
_DOUBLED_STOP = re.compile(rf"([.,])({BRACKETED}+)\1")
_LINK = re.compile(r"</?a(?: [^>]*)?>")
_INLINE_IN_CONTEXT = re.compile(rf"(?:\b([Tt]he|[Tt]his) )?{INLINE}")


def series(reference: str) -> str:
    """Pictures that an export has added are numbered apart from the author's."""
    return "added " if reference.startswith("Illustration") else ""


def mark_written(html: str, key_of: Callable[[str], str]) -> str:
    """Mark the references that are typed rather than linked. `key_of` looks up a number."""

    def mark(match: re.Match[str]) -> str:
        if not (reference := match["reference"]):
            return match[0]
        keys = " ".join(key_of(series(reference) + number) for number in re.findall(_NUMBER, reference)).strip()
        if not keys and re.fullmatch(r"figures?\D+\d+[^.]*", reference):
            return reference  # "the sales figures 2019", "a figure 8"
        return f'<span data-figure="{keys}">{reference}</span>'

    return _WRITTEN.sub(mark, html) if LABEL.search(html) else html


def stand_in(html: str) -> tuple[str, list[str]]:
    """Put one INLINE or BRACKETED in each reference's place, and give their keys in order."""
    if not (keys := _MARKED.findall(html)):
        return html, []
    html = _MARKED.sub(INLINE, html)
    html = _BRACKETS.sub(lambda match: BRACKETED * match[0].count(INLINE), html)
    return _DOUBLED_STOP.sub(r"\1\2", html), keys


def reword(text: str) -> str:
    """Say "the figure" for each INLINE, and keep the stand-in after it."""

    def words(match: re.Match[str]) -> str:
        before = text[max(0, match.start() - 3) : match.start()].rstrip(f" {BRACKETED}")
        opens = not before or before[-1] in ".!?\n>"
        return f"{match[1] or ('The' if opens else 'the')} figure{INLINE}"

    return _INLINE_IN_CONTEXT.sub(words, text) if INLINE in text else text


def erase(text: str) -> str:
    return text.replace(INLINE, "").replace(BRACKETED, "")


def blind(html: str) -> str:
    return erase(reword(stand_in(_LINK.sub("", html))[0]))

"""Plain text. A short line that stands alone and ends no sentence is a heading."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from html import escape
from itertools import groupby

from enrich_site.tables import decode
from retrieval.readers.blocks import read_blocks
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import parse_html
from retrieval.readers.structure import CHAPTER, Manuscript
from retrieval.text.plain import usable
from retrieval.text.references import LABEL

BULLET = re.compile(r"\s*(?:[-*•◦▪●·–\uf0b7]|(?P<number>\d{1,3})[.)])\s+(?=\S)")
SENTENCE_END = re.compile(r"[.!?:;,…。！？][\"'”’)\]]*$")
LONGEST_HEADING, LONGEST_WRAPPED_LINE = 80, 130
_NUMBER = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.?\s+\S")
_RULE = re.compile(r"\s*([=~*_-])(?:\s*\1){2,}\s*")


def read_text(data: bytes, name: str, read_file: Callable[[str], bytes], encoding: str = "") -> Manuscript:
    paragraphs = list(_paragraphs(usable(decode(data, name, encoding)).splitlines()))
    looks = [_look(lines) for lines in paragraphs]
    # A look ranks by where it first appears, except that "Chapter 2" outranks a preface's plain heading.
    order = list(dict.fromkeys(filter(None, looks)))
    titled = bool(looks and looks[0]) and looks[0] != "chapter" and (looks.count(looks[0]) == 1 or "chapter" in order)
    if titled:
        looks[0] = "title"
        order = list(dict.fromkeys(filter(None, looks)))
    order.sort(key=lambda look: (look != "title", look != "chapter"))
    html = []
    for lines, look in zip(paragraphs, looks, strict=True):
        lines = [line.strip() for line in lines if not _RULE.fullmatch(line)]
        level = min(6, order.index(look) + 1) if look else 0
        html.append(f"<h{level}>{escape(' '.join(lines).lstrip('# '))}</h{level}>" if level else paragraph_html(lines))
    lost = Counter[str]()
    return manuscript(read_blocks(parse_html(join_lists(html), name), lost), name, "text", read_file, lost)


def paragraph_html(lines: list[str]) -> str:
    """Lines of one paragraph. From the first that has a bullet or a number, they are a list."""
    opening = 0 if lines and BULLET.match(lines[0]) else len(lines)
    opening = next(
        (at + 1 for at, line in enumerate(lines[:opening][:-1]) if line.endswith(":") and BULLET.match(lines[at + 1])),
        opening,
    )
    html = f"<p>{escape(' '.join(lines[:opening]))}</p>" if opening else ""
    if bullet := BULLET.match("".join(lines[opening : opening + 1])):
        tag = "ol" if bullet["number"] else "ul"
        items = (
            f"<li>{escape(line[b.end() :])}" if (b := BULLET.match(line)) else f" {escape(line)}"
            for line in lines[opening:]
        )
        start = f' start="{bullet["number"]}"' if bullet["number"] not in (None, "1") else ""
        html += f"<{tag}{start}>{''.join(items)}</{tag}>"
    return html


def join_lists(html: list[str]) -> str:
    return re.sub(r"</ul><ul>|</ol><ol start=\"\d+\">", "", "".join(html))


def _paragraphs(lines: list[str]) -> Iterator[list[str]]:
    """Blank lines part paragraphs. Where lines are not wrapped, each is a paragraph."""
    filled = [line for line in lines if line.strip()]
    unwrapped = sum(len(line) for line in filled if len(line) > LONGEST_WRAPPED_LINE) * 2 > sum(map(len, filled))
    unwrapped = unwrapped or (
        sum(bool(SENTENCE_END.search(line.strip())) for line in filled) * 2 >= len(filled)
        and all(not line.lstrip()[0].islower() for line in filled)
    )
    for blank, group in groupby(lines, lambda line: not line.strip()):
        current: list[str] = []
        for line in () if blank else group:
            underline = len(current) == 1 and _RULE.fullmatch(line)
            listed = current and BULLET.match(line) and BULLET.match(current[0])
            marked = len(current) == 1 and _look(current) not in ("", "plain") and line.lstrip()[0].isupper()
            if current and not underline and not listed and (unwrapped or marked or _RULE.fullmatch(current[-1])):
                yield current
                current = []
            current.append(line)
        if current:
            yield current


def _look(lines: list[str]) -> str:
    """What kind of heading this is, or "" for text."""
    line = lines[0].strip()
    if len(line) > LONGEST_HEADING or not any(map(str.isalpha, line)):
        return ""
    if len(lines) == 2 and (rule := _RULE.fullmatch(lines[1])) and " " not in lines[1].strip():
        return rule[1]
    if (
        CHAPTER.match(line)
        and len(line.split()) < 12
        and len(lines) == 1
        and (line.isupper() or not re.search(r"\w{3} [a-z]+.*\.$", line))
    ):
        return "chapter"
    if len(lines) > 1 or SENTENCE_END.search(line.removesuffix("?")) or line[0].islower() or LABEL.match(line):
        return ""
    if not line[0].isalnum():
        return hashes[0] if (hashes := re.match("#+(?= )", line)) else ""
    if number := _NUMBER.match(line):
        return f"numbered {number[1].count('.')}"
    return "" if BULLET.match(line) or line.endswith("?") or "=" in line else "capitals" if line.isupper() else "plain"

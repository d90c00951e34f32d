"""Finding pictures by the very words of a query: in the picture itself, or in its caption, alt text and author."""

from collections.abc import Iterable, Sequence

import regex
from django.db.models import Exists, OuterRef, Q, QuerySet

from retrieval.models.images import Entry
from retrieval.models.picture_text import PictureText

WORD = regex.compile(r"[\p{Letter}\p{Mark}\p{Number}]+")
# A letter of a script that puts spaces between its words. In Chinese, a word may stand anywhere.
SPACED_LETTER = r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Number}]"
SHORTEST_WORD = 3  # letters of ASCII; shorter ones are mostly "a", "of" and initials
WORDS_IN_SQL = 3  # The longest words narrow the rows down, and the rest are checked here.
MOST_ROWS = 5000  # bounds the time that a common word takes in a large bank


def pictures_with_words(query: str, entries: QuerySet[Entry]) -> set[str]:
    """The hashes of those pictures of `entries` that have all the query's words, in any case, or their plurals in s."""
    words = _words(query)
    if not words:
        return set()
    patterns = [_whole_word(word) for word in words]

    details = ("author", "caption", "alt")
    described = entries.filter(_may_hold(words, details)).values_list("image", *details)
    is_allowed = Exists(entries.filter(image=OuterRef("pk")))
    labelled = PictureText.objects.filter(_may_hold(words, ["text"]), is_allowed).values_list("image", "text")
    return _matching(described[:MOST_ROWS], patterns) | _matching(labelled[:MOST_ROWS], patterns)


def _words(query: str) -> list[str]:
    """The words that count, the longest first."""
    words = {word for word in WORD.findall(query) if len(word) >= SHORTEST_WORD or not word.isascii()}
    return sorted(words, key=lambda word: (-len(word), word))


def _whole_word(word: str) -> regex.Pattern[str]:
    pattern = regex.escape(word)
    if regex.match(SPACED_LETTER, word):
        pattern = rf"(?<!{SPACED_LETTER}){pattern}(?:e?s)?(?!{SPACED_LETTER})"
    return regex.compile(pattern, regex.IGNORECASE)


def _may_hold(words: Sequence[str], fields: Sequence[str]) -> Q:
    condition = Q()
    for word in words[:WORDS_IN_SQL]:
        # SQLite ignores the case of ASCII letters only.
        spellings = {word} if word.isascii() else {word, word.lower(), word.upper(), word.capitalize()}
        anywhere = Q()
        for field in fields:
            for spelling in spellings:
                anywhere |= Q(**{f"{field}__icontains": spelling})
        condition &= anywhere
    return condition


def _matching(rows: Iterable[Sequence[str]], patterns: Sequence[regex.Pattern[str]]) -> set[str]:
    """Of these rows of a hash and its texts, the hashes whose texts together match every pattern."""
    found = set()
    for sha256, *texts in rows:
        text = "\n".join(texts)
        if all(pattern.search(text) for pattern in patterns):
            found.add(sha256)
    return found

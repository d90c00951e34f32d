"""What one document shows and another lacks. Order, markup, letter case and punctuation do not count."""

import re
import unicodedata
from collections import Counter
from functools import cached_property

from retrieval.readers.audit.contents import Contents, Shown

# Each of these letters counts as a word. Thai, Japanese and Chinese put no spaces between words,
# and a PDF may hold Hebrew, Arabic and Syriac letters in any order.
_SINGLY = "\u0e01-\u0e30\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff\u05d0-\u05ea\u0621-\u064a\u0671-\u06d3\u0712-\u072f"
_WORD = re.compile(rf"[^\W_{_SINGLY}]+|[{_SINGLY}±×÷°→⇌∀-⋿]")
# An author's own commands are stored by their meaning. A Greek letter may be all that a formula has.
_TEX_COMMAND = re.compile(r"\\(?!(?:alpha|beta|gamma|delta|theta|lambda|mu|pi|rho|sigma|phi|omega)\b)([A-Za-z]+)")
NEIGHBOURING_LETTERS = 12
LONG_RUN_LETTERS = 30
# A search that fails reads the whole text. After this many letters, the counts of words decide alone.
MOST_LETTERS_SEARCHED = 500_000_000


def missing(source: Contents, kept: Contents) -> Contents:
    """The runs, formulas and pictures of `source` that `kept` does not have."""
    return Contents(
        runs=_TextComparison(source, kept).missing_runs(),
        formulas=_missing_formulas(source, kept),
        pictures=_missing_pictures(source, kept),
    )


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _letters(text: str) -> str:
    return "".join(words_of(text))


def _words_in(tokens: Counter[str]) -> Counter[str]:
    return Counter(words_of(" ".join(tokens.elements())))


class _TextComparison:
    """Counts words first, which is cheap. Only a run with a word that falls short is searched for.

    The search decides, because markup may cut a word in one document and not in the other.
    """

    def __init__(self, source: Contents, kept: Contents) -> None:
        self.runs = source.runs
        self.source_text = "\n".join(run.text for run in source.runs)
        self.kept_text = "\n".join([run.text for run in kept.runs] + kept.tex)
        source_tokens = Counter(self.source_text.split())
        kept_tokens = Counter(self.kept_text.split())
        self.short_tokens = source_tokens - kept_tokens
        self.short_words = _words_in(self.short_tokens) - _words_in(kept_tokens - source_tokens)
        self.short_words -= Counter(command.lower() for command in _TEX_COMMAND.findall(self.source_text))
        self.last_found = 0
        self.letters_searched = 0

    @cached_property
    def kept_letters(self) -> str:
        return _letters(self.kept_text)

    @cached_property
    def source_letters(self) -> str:
        return _letters(self.source_text)

    def missing_runs(self) -> list[Shown]:
        suspect_tokens = {token for token in self.short_tokens if self._short_among(words_of(token))}
        if not suspect_tokens:
            return []
        suspects = [at for at, run in enumerate(self.runs) if not suspect_tokens.isdisjoint(run.text.split())]
        suspects.sort(key=self._likeliest_first)
        lost = []
        for at in suspects:
            words = words_of(self.runs[at].text)
            if self._is_missing(at, words):
                lost.append(at)
                self.short_words.subtract(words)
        return [self.runs[at] for at in sorted(lost)]

    def _likeliest_first(self, at: int) -> tuple[bool, int]:
        """A sort key, so that a word that is lost with one run is not blamed on another."""
        text = self.runs[at].text
        words = words_of(text)
        is_mostly_kept = self._short_among(words) * 2 < len(words)
        return is_mostly_kept, -min(len(text), LONG_RUN_LETTERS)

    def _short_among(self, words: list[str]) -> int:
        return sum(self.short_words[word] > 0 for word in words)

    def _is_missing(self, at: int, words: list[str]) -> bool:
        short = self._short_among(words)
        if not short:
            return False
        if self.letters_searched > MOST_LETTERS_SEARCHED:
            return short == len(words)
        letters = "".join(words)
        if len(letters) < LONG_RUN_LETTERS and self._is_beside_a_neighbour(at, letters):
            return False
        if not self._is_kept(letters):
            return True
        if short < len(words):
            return False
        # The same letters are kept somewhere, but they may be those of another run.
        if len(letters) < LONG_RUN_LETTERS:
            return True
        self.letters_searched += len(self.kept_letters) + len(self.source_letters)
        return self.kept_letters.count(letters) < self.source_letters.count(letters)

    def _is_beside_a_neighbour(self, at: int, letters: str) -> bool:
        """Whether a run is kept together with the letters before it, or with those after it."""
        before = "".join(run.text[-100:] for run in self.runs[max(0, at - 4) : at])
        after = "".join(run.text[:100] for run in self.runs[at + 1 : at + 5])
        with_before = _letters(before)[-NEIGHBOURING_LETTERS:] + letters
        with_after = letters + _letters(after)[:NEIGHBOURING_LETTERS]
        return any(self._is_kept(text) for text in (with_before, with_after) if text != letters)

    def _is_kept(self, letters: str) -> bool:
        """Looks on from the last find, since the two documents are mostly in the same order."""
        start = max(0, self.last_found - 1000)
        found = self.kept_letters.find(letters, start)
        if found < 0:
            found = self.kept_letters.find(letters)
            self.letters_searched += len(self.kept_letters)
        if found >= 0:
            self.last_found = found
        return found >= 0


def _missing_formulas(source: Contents, kept: Contents) -> list[Shown]:
    """A formula is known by its letters and digits. Converters may cut it in parts, or respell its operators."""
    unmatched, spare = _unmatched(source.formulas, kept.formulas)
    spare_letters = Counter(_alphanumerics("".join(spare.elements())))
    lost = []
    for formula in unmatched:
        letters = Counter(_alphanumerics(formula.text))
        if letters <= spare_letters and (spare or not formula.text.strip()):
            spare_letters -= letters
        else:
            lost.append(formula)
    return lost


def _alphanumerics(text: str) -> list[str]:
    return [character for character in unicodedata.normalize("NFKC", text) if character.isalnum()]


def _missing_pictures(source: Contents, kept: Contents) -> list[Shown]:
    """A picture may be kept under another name, or as the formula that it shows."""
    unmatched, spare = _unmatched(source.pictures, kept.pictures)
    if len(unmatched) <= spare.total():
        return []
    formulas = {_letters(tex) for tex in kept.tex} - {""}
    pictures = [picture for picture in unmatched if _letters(picture.alt).replace("latex", "") not in formulas]
    # Those without a name are the likeliest to have been given one.
    pictures.sort(key=lambda picture: bool(picture.text))
    return pictures[spare.total() :]


def _unmatched(source: list[Shown], kept: list[Shown]) -> tuple[list[Shown], Counter[str]]:
    """Pair those that have the same text. Return the rest of `source`, and the texts of the rest of `kept`."""
    spare = Counter("".join(each.text.split()) for each in kept)
    unmatched = []
    for each in source:
        text = "".join(each.text.split())
        if spare[text]:
            spare[text] -= 1
        else:
            unmatched.append(each)
    return unmatched, +spare

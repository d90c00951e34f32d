"""Bold, double-struck and other letters. Browsers ignore `mathvariant`, but draw Unicode's letters for mathematics."""

import unicodedata
from functools import cache

# Words in a letter's Unicode name: MathML's name for its alphabet. Longer names come first.
_VARIANTS = {
    "SANS-SERIF BOLD ITALIC": "sans-serif-bold-italic",
    "SANS-SERIF BOLD": "bold-sans-serif",
    "SANS-SERIF ITALIC": "sans-serif-italic",
    "SANS-SERIF": "sans-serif",
    "BOLD ITALIC": "bold-italic",
    "BOLD SCRIPT": "bold-script",
    "BOLD FRAKTUR": "bold-fraktur",
    "BOLD": "bold",
    "DOUBLE-STRUCK": "double-struck",
    "SCRIPT": "script",
    "FRAKTUR": "fraktur",
    "BLACK-LETTER": "fraktur",
    "MONOSPACE": "monospace",
    "ITALIC": "italic",
}
# These were in Unicode first, and left holes in the block of the others.
_OLDER_LETTERS = "ℂℍℕℙℚℝℤℬℰℱℋℐℒℳℛℯℊℴℭℌℑℜℨ"


def styled(text: str, variant: str) -> str:
    """The text in one of MathML's alphabets, as far as that has its characters."""
    letters = _styled_letters()
    return "".join(letters.get((variant, character), character) for character in text)


def unstyled(character: str) -> tuple[str, str]:
    """The alphabet and the ordinary letter: ("double-struck", "N") for ℕ, and ("", "x") for x."""
    return _ordinary_letters().get(character, ("", character))


@cache
def _ordinary_letters() -> dict[str, tuple[str, str]]:
    letters = {}
    for letter in [*map(chr, range(0x1D400, 0x1D800)), *_OLDER_LETTERS]:
        name = unicodedata.name(letter, "")
        if name:
            variant = next(variant for words, variant in _VARIANTS.items() if words in name)
            code = unicodedata.decomposition(letter).removeprefix("<font> ")
            letters[letter] = (variant, chr(int(code, 16)))
    return letters


@cache
def _styled_letters() -> dict[tuple[str, str], str]:
    return {ordinary: letter for letter, ordinary in _ordinary_letters().items()}

"""The fonts of a PDF, and the characters that none of them has. Importing this module imports Typst."""

import tempfile
from collections.abc import Sequence

import manimgx_fonts
import manimgx_fonts_cjk
import typst

from assignment.book_export.formats.pdf_code import array, string

FOLDERS = [*manimgx_fonts.__path__, *manimgx_fonts_cjk.__path__]
# The same character is drawn differently in each of these.
_HAN_STYLES = {"ja": "JP", "ko": "KR", "zh-hant": "TC"}
_SYMBOLS = ["New Computer Modern Math", "Noto Sans Symbols", "DejaVu Sans Mono", "Noto Emoji"]


def families(language: str) -> list[str]:
    """In the order in which a character is looked for, so that a book looks the same on every machine.

    The machine's own fonts serve for whatever these lack.
    """
    ours = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=FOLDERS).families()
    scripts = [name for name in ours if name not in _SYMBOLS and " CJK " not in name]
    han = f"Noto Sans CJK {_HAN_STYLES.get(language, 'SC')}"
    return [*sorted(scripts), han, *_SYMBOLS]


def characters_without_font(text: str) -> list[str]:
    """Those of the text that are printed as an empty box."""
    visible = {character for character in set(text) if not character.isspace()}
    with tempfile.TemporaryDirectory() as empty_folder:
        compiler = typst.Compiler(root=empty_folder, font_paths=typst.Fonts(font_paths=FOLDERS))
        setting = f"#set text(font: {array(map(string, families('')))})"
        return _lacking(sorted(visible), compiler, setting)


def _lacking(characters: Sequence[str], compiler: typst.Compiler, setting: str) -> list[str]:
    """Typst draws the box without a word, except in an archival PDF, which it refuses. Halving finds the cause."""
    if not characters:
        return []
    source = f"{setting}\n#{string(' '.join(characters))}"
    try:
        compiler.compile(source.encode(), pdf_standards=["a-2b"], timestamp=0, pdf_tags=False)
    except typst.TypstError as error:
        if len(characters) == 1:
            return list(characters) if "could not be displayed" in error.diagnostic else []
        middle = len(characters) // 2
        return _lacking(characters[:middle], compiler, setting) + _lacking(characters[middle:], compiler, setting)
    return []

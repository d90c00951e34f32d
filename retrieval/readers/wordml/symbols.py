"""Fonts that draw other signs than their characters say: an m in Symbol is a μ."""

from mammoth.docx.dingbats import dingbats

from retrieval.readers.markup import Element
from retrieval.readers.wordml.names import W
from retrieval.readers.wordml.report import WordReport
from retrieval.readers.wordml.styles import Settings, font_name

UNKNOWN_SIGN = "\ufffd"
_PRIVATE_USE = range(0xF020, 0xF100)  # Word moves the characters of such fonts here, but not always.
_TABLES = {
    "symbol": "Symbol",
    "symbol mt": "Symbol",
    "symbolmt": "Symbol",
    "standard symbols l": "Symbol",
    "standard symbols ps": "Symbol",
    "webdings": "Webdings",
    "wingdings": "Wingdings",
    "wingdings 2": "Wingdings 2",
    "wingdings 3": "Wingdings 3",
}
_WITHOUT_TABLE = {"mt extra", "marlett", "monotype sorts", "zapfdingbats", "zapf dingbats", "bookshelf symbol 7"}
_SYMBOL_FONTS = _WITHOUT_TABLE.union(_TABLES)


def shown_text(text: Element, layers: list[Settings], report: WordReport) -> str:
    """The characters that a `w:t` shows in the fonts of its run."""
    characters = text.text or ""
    ascii_font = font_name(layers, "ascii").lower()
    other_font = font_name(layers, "hAnsi").lower() or ascii_font
    is_ordinary = ascii_font not in _SYMBOL_FONTS and other_font not in _SYMBOL_FONTS
    if is_ordinary and max(characters, default="") < chr(_PRIVATE_USE.start):
        return characters
    shown = []
    for character in characters:
        code = ord(character)
        uses_ascii_font = code < 0x80 or (code in _PRIVATE_USE and ascii_font in _SYMBOL_FONTS)
        shown.append(sign(code, ascii_font if uses_ascii_font else other_font, text, report))
    return "".join(shown)


def inserted_symbol(symbol: Element, report: WordReport) -> str:
    """The sign of a `w:sym`, which names its own font."""
    font = symbol.get(f"{W}font", "").lower()
    try:
        code = int(symbol.get(f"{W}char", ""), 16)
    except ValueError:
        code = 0
    if code in _PRIVATE_USE and font not in _TABLES:
        return _unknown(font, symbol, report)
    return sign(code, font, symbol, report)


def sign(code: int, font: str, element: Element, report: WordReport) -> str:
    """What a font, named in lower case, draws for a character. `element` gives the report its place."""
    if font not in _SYMBOL_FONTS and code in _PRIVATE_USE:
        report.mention("font of a symbol (it is read as if set in Symbol)", element)
        font = "symbol"
    if code in _PRIVATE_USE:
        code -= 0xF000
    if code in (0x09, 0x0A, 0x20, 0xA0):
        return chr(code)
    if font in _SYMBOL_FONTS and code <= 0xFF:
        known = dingbats.get((_TABLES.get(font), code))
        return chr(known) if known else _unknown(font, element, report)
    if 0x20 <= code < 0xD800 or 0xE000 <= code <= 0xFFFD or 0x10000 <= code <= 0x10FFFF:
        return chr(code)
    return _unknown(font, element, report)


def _unknown(font: str, element: Element, report: WordReport) -> str:
    report.mention(f"symbol in the font “{font[:40].title()}”", element)
    return UNKNOWN_SIGN

"""Bytes to text, for every file that a user brings. Where the encoding would be a guess, the user names it."""

import codecs
import re
from typing import Any

from enrich_site.errors import InputError

# By Python's name for each, in the order that the pages offer them.
ENCODINGS = {
    "cp1252": "Western, Windows",
    "mac-roman": "Western, Mac",
    "iso8859-1": "Western, Latin-1",
    "iso8859-15": "Western, Latin-9",
    "cp850": "Western, DOS",
    "cp437": "United States, DOS",
    "cp1250": "Central European, Windows",
    "iso8859-2": "Central European, Latin-2",
    "cp1251": "Cyrillic, Windows",
    "koi8-r": "Cyrillic, KOI8-R",
    "koi8-u": "Cyrillic, KOI8-U",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese, Windows",
    "shift_jis": "Japanese, Shift JIS",
    "euc_jp": "Japanese, EUC",
    "gb18030": "Chinese, simplified",
    "gbk": "Chinese, simplified, Windows",
    "cp950": "Chinese, traditional, Windows",
    "big5": "Chinese, traditional, Big5",
    "cp949": "Korean, Windows",
    "euc_kr": "Korean, EUC",
    "utf-8": "Unicode",
    "utf-16-le": "Unicode, little-endian",
    "utf-16-be": "Unicode, big-endian",
}
# chardet gives at least this to what a file proves or declares, and less to its guesses from letter frequencies.
SURE = 0.8
# Letter frequencies are believed only with this many bytes beyond ASCII, and this lead over every other reading.
ENOUGH_BYTES = 40
CLEAR_LEAD = 1.05
# Rare encodings would only add rivals that read a few bytes differently.
CANDIDATES = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 iso8859-1 mac-roman cp850 cp1250 iso8859-2 "
    "cp1251 koi8-r cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp932 euc_jp gb18030 cp950 cp949"
)
# Export may add any letter to an ASCII file. A page that declares Latin-1 is in cp1252, as it is for browsers.
WIDER = {"ascii": "utf-8", "iso8859-1": "cp1252"}
HOW_TO_NAME = "Save it as UTF-8, or name its encoding (the field “encoding”, or --encoding)."


def check_encoding(named: str) -> str:
    """Our name for an encoding that a user has named in any usual spelling, such as `Windows-1252`."""
    try:
        encoding = codecs.lookup(named).name
    except (LookupError, ValueError):
        encoding = ""
    if encoding not in ENCODINGS:
        raise InputError(f"“{named}” is not one of the encodings: {', '.join(ENCODINGS)}.")
    return encoding


def encoding_of(data: bytes, name: str, named: str = "") -> str:
    """The encoding to read `data` in. `named` is the user's word for it, which a Unicode file does not need."""
    import chardet

    if not data:
        return "utf-8"
    best, *rivals = chardet.detect_all(
        data,
        ignore_threshold=True,
        include_encodings=CANDIDATES.split(),
        max_bytes=len(data),
        compat_names=False,
    )
    encoding = best["encoding"] or ""
    encoding = WIDER.get(encoding, encoding)
    sure = bool(encoding) and best["confidence"] >= SURE
    if sure and encoding.startswith("utf"):
        return encoding
    if named:
        return named
    if not encoding:
        raise InputError(f"{name}: this is not a text file")
    if sure or _leads_clearly(data, encoding, best["confidence"], rivals):
        return encoding
    raise InputError(f"{name} is not in UTF-8, and its encoding cannot be told for sure. {HOW_TO_NAME}{_sample(data)}")


def decode(data: bytes, name: str, named: str = "") -> str:
    """The text of the file called `name`, without NUL characters. Bytes that mean nothing in it are an error."""
    encoding = encoding_of(data, name, named)
    try:
        return data.decode(encoding).replace("\0", "")
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        raise InputError(f"{name}, line {line}: this is not text in the encoding {encoding}. {HOW_TO_NAME}") from error


def _leads_clearly(data: bytes, encoding: str, confidence: float, rivals: list[Any]) -> bool:
    """Whether there is enough text to judge by, and every encoding that scores nearly as well reads it alike."""
    bytes_beyond_ascii = len(data) - len(data.decode("ascii", "ignore"))
    if bytes_beyond_ascii < ENOUGH_BYTES:
        return False
    text = data.decode(encoding, "replace")
    close_rivals = [rival["encoding"] for rival in rivals if rival["confidence"] * CLEAR_LEAD > confidence]
    return all(data.decode(rival, "replace") == text for rival in close_rivals)


def _sample(data: bytes) -> str:
    """A few words as the two commonest encodings read them, for the user to choose by."""
    found = re.search(rb"[ -~]{0,15}[\x80-\xff][ -~\x80-\xff]{0,15}", data)
    if not found:
        return ""
    windows = found[0].decode("cp1252", "backslashreplace")
    mac = found[0].decode("mac-roman")
    return f" As cp1252 it has “{windows}”, and as mac-roman “{mac}”."

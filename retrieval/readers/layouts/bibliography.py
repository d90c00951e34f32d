"""The authors and years in a BibTeX file, which stand in the text in place of a citation's key."""

import re
import unicodedata

_ENTRY = re.compile(r"(?m)^\s{0,8}@\w+\s*\{\s*([^\s,{}]+)\s*,")
_FIELD = re.compile(r"(?i)(?:^|,)\s*+(author|editor|year|date)\s*=\s*[{\"]?")
_ACCENT = re.compile(r"\\([`'^\"~]|[cv](?=\{))\{?\\?([A-Za-z])")
_COMBINING = {"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", '"': "\u0308", "v": "\u030c", "c": "\u0327"}
_LONGEST_ENTRY = 10_000


def works(text: str) -> dict[str, tuple[str, str]]:
    """{key: (authors, year)}, as in ("Ruiz et al.", "2020")."""
    pieces = _ENTRY.split(text)
    found = {}
    for key, entry in zip(pieces[1::2], pieces[2::2], strict=True):
        fields = _fields(entry[:_LONGEST_ENTRY])
        people = fields.get("author") or fields.get("editor")
        year = re.search(r"\d{4}", fields.get("year") or fields.get("date", ""))
        if people:
            found[key] = (_family_names(people), year[0] if year else "")
    return found


def _fields(entry: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    for field in _FIELD.finditer(entry):
        name = field[1].lower()
        if name not in fields:
            fields[name] = _value(entry[field.end() :])
    return fields


def _value(text: str) -> str:
    """The text up to the brace or quotation mark that closes it."""
    depth = 0
    for sign in re.finditer(r'(?<!\\)[{}"]', text):
        if sign[0] == "{":
            depth += 1
        elif depth == 0:
            return text[: sign.start()]
        elif sign[0] == "}":
            depth -= 1
    return text


def _family_names(people: str) -> str:
    names = [_family_name(person.strip()) for person in re.split(r"\sand\s", people)]
    return f"{names[0]} et al." if len(names) > 2 else " & ".join(names)


def _family_name(person: str) -> str:
    is_organisation = person.startswith("{") and person.endswith("}")
    name = _ACCENT.sub(lambda accent: accent[2] + _COMBINING[accent[1]], person)
    name = " ".join(re.sub(r"[{}\\]", "", unicodedata.normalize("NFC", name)).split())
    if is_organisation or "," in name:
        return name.partition(",")[0]
    return name.rpartition(" ")[2]

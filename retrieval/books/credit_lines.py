"""The wording of the credits in an exported book, written and read back."""

import re
from dataclasses import dataclass, replace

from django.utils.text import Truncator

from retrieval.licences import parse_licence
from retrieval.models.images import Entry
from retrieval.text.words import LANGUAGES, BookWords

_ADDRESS = re.compile(r"https?://\S+")
_CROPPED = {words.cropped for words in LANGUAGES.values()}


@dataclass(frozen=True)
class Attribution:
    """Whose a book or a picture is."""

    author: str = ""
    licence: str = ""
    source: str = ""
    title: str = ""


def listed_name(label: str, description: str, words: BookWords) -> str:
    """What the list of credits calls a picture with this label, and this caption or alt text."""
    return label or Truncator(description).words(8).rstrip(".") or words.untitled_picture


def short_credit(entry: Entry) -> str:
    """What stands under a picture. The list of credits has its web address, unless that must stand for the author."""
    terms = entry.terms
    names_enough = bool(entry.author_name) or (terms.known and not terms.asks_for_credit)
    if names_enough and _ADDRESS.fullmatch(entry.source.strip()):
        return ", ".join(filter(None, [entry.author_name, terms.label]))
    return entry.credit


def picture_line(credit: str, title: str, licence_url: str, words: BookWords) -> str:
    """A picture's `credit` as the list has it: after its title, and with the address of its licence."""
    if title:
        credit = f"“{title}”, {credit}"
    if licence_url:
        credit = f"{credit} ({words.licence}: {licence_url})"
    return credit


def read_picture_line(line: str, words: BookWords) -> Attribution:
    """The parts of a `picture_line`, or of the shorter credit under a picture.

    A note that it was cropped joins the author's name, since licences ask that such a note be passed on.
    """
    line = re.sub(r" \([^():]+: https?://\S+\)$", "", line)
    unchanged, _, last_part = line.rpartition(", ")
    if last_part not in _CROPPED:
        return _read_credit(line, words)
    credit = _read_credit(unchanged, words)
    return replace(credit, author=f"{credit.author} ({last_part})".strip())


def without_crop_note(author: str) -> str:
    """The name that `read_picture_line` was given."""
    for word in _CROPPED:
        author = author.removesuffix(f"({word})")
    return author.strip()


def _read_credit(line: str, words: BookWords) -> Attribution:
    title = ""
    titled = re.match(r"“(.+?)”, ", line)
    if titled:
        title = titled[1]
        line = line[titled.end() :]
    if line == words.unknown_credit:
        return Attribution(title=title)
    parts = line.split(", ")
    licences = [at for at, part in enumerate(parts) if _is_printed_licence(part)]
    if licences:
        # A name or a source may read like a licence, as "MIT" and "Own work" do, but rarely like one with an address.
        at = max(licences, key=lambda at: (bool(parse_licence(parts[at]).url), at == 1))
        return Attribution(", ".join(parts[:at]), parts[at], ", ".join(parts[at + 1 :]), title)
    source = parts.pop() if _ADDRESS.fullmatch(parts[-1]) else ""
    return Attribution(", ".join(parts), "", source, title)


def _is_printed_licence(text: str) -> bool:
    licence = parse_licence(text)
    return licence.known and licence.label == text


def book_line(book: Attribution, pictures_added: bool, words: BookWords) -> str:
    """What an open licence asks of a changed copy: author, source, licence with its address, and the change."""
    licence = parse_licence(book.licence)
    parts = []
    if book.author:
        parts.append(f"{words.author}: {book.author};")
    if book.source:
        parts.append(f"{words.source}: {book.source};")
    address = f" ({licence.url})" if licence.url else ""
    parts.append(f"{words.licence}: {licence.label}{address}.")
    if pictures_added:
        parts.append(words.pictures_added)
    return " ".join(parts)


def read_book_line(line: str, words: BookWords) -> Attribution | None:
    """The parts of a `book_line`, or None if it is some other line."""
    found = re.fullmatch(
        rf"(?:{re.escape(words.author)}: (?P<author>.+?); )?"
        rf"(?:{re.escape(words.source)}: (?P<source>.+?); )?"
        rf"{re.escape(words.licence)}: (?P<licence>.+?)(?: \(https?://\S+\))?\.",
        line.removesuffix(f" {words.pictures_added}"),
    )
    if not found:
        return None
    return Attribution(found["author"] or "", found["licence"], found["source"] or "")

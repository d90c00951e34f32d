"""mdBook: `book.toml` has the title, and names the folder whose `SUMMARY.md` lists the chapters."""

import posixpath
import re
import tomllib
from urllib.parse import unquote

from enrich_site.errors import InputError
from retrieval.readers.layouts.layout import MAX_SETTINGS_BYTES, Layout
from retrieval.readers.settings_text import about_book, as_text, mapping

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CHAPTER = re.compile(r"(?P<indent> *+)(?:[-*+] +)?\[(?P<title>.*)\]\(<?(?P<link>[^<>#]*)(?:#[^()]*)?>?\)\s*")
_PART = re.compile(r"# +(.+)")


def read(layout: Layout) -> None:
    try:
        settings = tomllib.loads(layout.text("book.toml", MAX_SETTINGS_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"book.toml is not well-formed TOML: {error}") from error
    book = mapping(settings.get("book"))
    layout.about = about_book(book)
    layout.folder = posixpath.join(layout.folder, as_text(book.get("src")) or "src")
    summary = _COMMENT.sub("", layout.text("SUMMARY.md", MAX_SETTINGS_BYTES)).strip()
    indents: list[int] = []  # of the chapters that the next one may be inside
    for number, line in enumerate(summary.expandtabs(4).split("\n")):
        part = _PART.fullmatch(line)
        if part and number > 0:  # The first line is the title of the summary itself.
            layout.add_part(part[1].strip())
        chapter = _CHAPTER.fullmatch(line[:1000])
        if not chapter:
            continue
        indent = len(chapter["indent"])
        indents = [outer for outer in indents if outer < indent]
        if chapter["link"]:
            layout.add(unquote(chapter["link"]), len(indents), chapter["title"])
        else:
            layout.add_part(chapter["title"], len(indents))  # A draft, which has no file yet.
        indents.append(indent)

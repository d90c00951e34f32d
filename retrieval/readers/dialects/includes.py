"""Files that a page takes in. They must lie in the book's folder, and their depth and size are limited."""

import posixpath
import re

from markdown_it.token import Token

from enrich_site.errors import InputError
from enrich_site.tables import decode
from retrieval.readers.dialects.page import MarkdownPage
from retrieval.readers.markup import bounded

DEEPEST = 8
# mdBook's and Quarto's. A backslash or a third brace escapes them.
INCLUDE = re.compile(
    r"(?<![\\{])\{\{(?: *#(?P<command>include|rustdoc_include|playground) +(?P<link>[^\s{}]+)[^{}\n]*"
    r"|< *include +(?P<path>[^<>{}\n]+)>)\}\}"
)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_ANCHOR = re.compile(r"ANCHOR(_END)?:\s*([\w-]+)")


def included_file(page: MarkdownPage, link: str) -> tuple[str, str]:
    """A file's path from the page's folder, and its text. Both are empty if it is reported as left out."""
    link = link.strip().strip("\"'")
    reason = "is missing or outside the book's folder"
    for path in _possible_paths(page, link):
        if path in page.includes or len(page.includes) >= DEEPEST:
            reason = f"includes itself, or lies more than {DEEPEST} includes deep"
            break
        try:
            data = page.file.read_beside(path)
        except InputError:
            continue
        page.count_added(len(data))
        text = decode(bounded(data, link), link, page.file.encoding)
        return path, re.sub(r"\r\n?", "\n", text)
    page.lost.add(f"included file that {reason}", f"{page.place}: {link}")
    return "", ""


def _possible_paths(page: MarkdownPage, link: str) -> list[str]:
    """Tools differ in where a path starts: at the including file, at the page or at the project."""
    if any(part.startswith(".") and part not in (".", "..") for part in re.split(r"[/\\]", link)):
        return []  # A hidden file, such as .env, is no part of a book.
    folders = [posixpath.dirname(path) for path in page.includes[-1:]] + ["", page.project.root]
    if link.startswith("/"):
        folders = [page.project.root]
    return [posixpath.normpath(posixpath.join(folder, link.lstrip("/"))) for folder in folders]


def included_blocks(page: MarkdownPage, path: str, text: str) -> list[Token]:
    page.includes.append(path)
    tokens = page.blocks(_FRONT_MATTER.sub("", text))
    page.includes.pop()
    return tokens


def named_by(page: MarkdownPage, include: re.Match[str]) -> tuple[str, str]:
    """The path and the text that a match of INCLUDE asks for."""
    if include["path"]:
        return included_file(page, include["path"])
    link, _, part = include["link"].partition(":")
    path, text = included_file(page, link)
    lines = text.removesuffix("\n").split("\n")
    numbers = re.fullmatch(r"(\d{0,9})(:?)(\d{0,9})", part)
    if numbers:
        last = numbers[3] if numbers[2] else numbers[1]
        lines = lines[max(0, int(numbers[1] or 1) - 1) : int(last or len(lines))]
    else:
        lines = _between_anchors(lines, part)
    if text and not lines:
        page.lost.add("included part that its file does not have", f"{page.place}: {include['link']}")
    return path, "\n".join(line for line in lines if not _ANCHOR.search(line))


def _between_anchors(lines: list[str], name: str) -> list[str]:
    inside = False
    kept = []
    for line in lines:
        anchor = _ANCHOR.search(line)
        if anchor and anchor[2] == name:
            inside = not anchor[1]
        elif inside:
            kept.append(line)
    return kept


def with_includes(page: MarkdownPage, code: str) -> str:
    """A listing, with the text of each file that it includes."""

    def text_of(include: re.Match[str]) -> str:
        path, text = named_by(page, include)
        page.includes.append(path)
        text = with_includes(page, text)
        page.includes.pop()
        return text.removesuffix("\n")

    return INCLUDE.sub(text_of, code)

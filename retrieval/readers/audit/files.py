"""Which files of a folder or a zip went into its books."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO

from enrich_site.errors import InputError
from enrich_site.sources import Source
from retrieval.readers.omissions import shortened
from retrieval.readers.registry import FORMAT_BY_SUFFIX
from retrieval.readers.structure import Manuscript

FILES_NAMED = 30
# {suffix: its format}, for files that may hold a book's text.
_OTHER_FORMATS = {
    ".tex": "LaTeX",
    ".rnw": "LaTeX",
    ".ptx": "PreTeXt",
    ".rst": "reStructuredText",
    ".adoc": "AsciiDoc",
    ".asciidoc": "AsciiDoc",
    ".asc": "AsciiDoc",
    ".org": "Org",
    ".typ": "Typst",
    ".texi": "Texinfo",
    ".dita": "DITA",
    ".dbk": "DocBook",
    ".xml": "XML",
    ".cnxml": "CNXML",
    ".mdx": "MDX",
    ".odt": "OpenDocument",
    ".doc": "Word 97",
    ".rtf": "RTF",
}
_READABLE_FORMATS = {
    "epub": "EPUB",
    "word": "Word",
    "markdown": "Markdown",
    "notebook": "Jupyter",
    "html": "HTML",
    "text": "plain text",
    "pdf": "PDF",
}
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".tif", ".tiff", ".bmp")
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "changelog", "contributing", "code_of_conduct")
_LISTS_OF_CHAPTERS = ("SUMMARY.md", "Book.txt", ".yml", ".yaml")
_BUILT_FOLDERS = ("_book", "_build", "_site", "_freeze", "_extensions", "build", "node_modules", "renv", "venv")


class WatchedSource(Source):
    """A source that remembers which of its files were read."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.label = source.label
        self.used: set[str] = set()

    def _list(self) -> Iterator[str]:
        return iter(self.source.names)

    def _has(self, name: str) -> bool:
        return self.source._has(name)

    def _open(self, name: str) -> IO[bytes]:
        self.used.add(name)
        return self.source._open(name)


def unused_files(source: WatchedSource, books: list[Manuscript]) -> list[str]:
    """The files that were not read, and that no figure names. Pictures are read later, when they are stored."""
    # A figure names its picture from the book's own folder, which may lie deeper in the source.
    pictures: set[str] = set()
    for book in books:
        paths = [posixpath.normpath(block.picture) for block in book.blocks if block.picture]
        pictures.update(path.rpartition("../")[2].casefold() for path in paths)
    unused = []
    for name in source.names:
        parts = name.casefold().split("/")
        endings = ["/".join(parts[start:]) for start in range(len(parts))]
        if name not in source.used and pictures.isdisjoint(endings):
            unused.append(name)
    return unused


def describe_unused(unused: list[str]) -> list[str]:
    """Lines of the import report. Files that may hold text are named first."""
    pictures = [name for name in unused if name.lower().endswith(_PICTURE_SUFFIXES)]
    others = [name for name in unused if not name.lower().endswith(_PICTURE_SUFFIXES)]
    others.sort(key=lambda name: not _format_of(name))
    lines = []
    if others:
        lines.append(f"Files that were not used: {len(others):,} ({_listed(others)}).")
    if pictures:
        lines.append(f"Picture files that no figure shows: {len(pictures):,} ({_listed(pictures)}).")
    return lines


def _listed(names: list[str]) -> str:
    """The first files by name, and the rest by their folders."""
    rest = Counter(posixpath.dirname(name) for name in names[FILES_NAMED:])
    folders = [f"{count:,} more in {folder or 'the top folder'}" for folder, count in rest.most_common()]
    return shortened(names[:FILES_NAMED] + folders, 2 * FILES_NAMED)


def refuse_if_mostly_unused(source: WatchedSource, unused: list[str]) -> None:
    """Raise InputError if one format has more unused files than were read, and more in them."""
    if any(name.endswith(_LISTS_OF_CHAPTERS) for name in source.used):
        return  # The author has said which files are the book.
    read = [name for name in source.used if _format_of(name)]
    chapters = [name for name in read if not _is_about_the_folder(name)]
    for format_name, names in _passed_over(chapters, unused).items():
        if len(names) <= len(chapters) or _size(source, names) <= _size(source, read):
            continue
        if format_name in _READABLE_FORMATS.values():
            advice = "Put the book's chapters in one folder by themselves, or list them all in a SUMMARY.md."
        else:
            advice = f"Enrich cannot read {format_name}. Convert the book to EPUB, Word, HTML or Markdown first."
        raise InputError(
            f"Most of {source.label} would be passed over: its {format_name} files ({shortened(names)}). {advice}"
        )


def _passed_over(chapters: list[str], unused: list[str]) -> dict[str, list[str]]:
    """By their format, the unused files that may be the book rather than something built from it."""
    read_formats = {_format_of(name) for name in chapters}
    read_stems = {PurePosixPath(name).stem for name in chapters}
    names_by_format: dict[str, list[str]] = {}
    for name in unused:
        path = PurePosixPath(name)
        format_name = _format_of(name)
        is_built = any(folder in _BUILT_FOLDERS or folder.endswith("_files") for folder in path.parent.parts)
        if not format_name or is_built or _is_about_the_folder(name):
            continue
        is_foreign = path.suffix.lower() in _OTHER_FORMATS and path.stem not in read_stems
        if not chapters or is_foreign or format_name in read_formats:
            names_by_format.setdefault(format_name, []).append(name)
    return names_by_format


def _is_about_the_folder(name: str) -> bool:
    return PurePosixPath(name).stem.lower() in _ABOUT_THE_FOLDER


def _format_of(name: str) -> str:
    """The name of the format, or "" for a file that holds no book's text."""
    suffix = PurePosixPath(name).suffix.lower()
    return _OTHER_FORMATS.get(suffix) or _READABLE_FORMATS.get(FORMAT_BY_SUFFIX.get(suffix, ""), "")


def _size(source: WatchedSource, names: list[str]) -> int:
    return sum(len(source.source.read(name)) for name in names)

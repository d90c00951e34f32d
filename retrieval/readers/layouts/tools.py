"""Recognising the tool that a folder was written for."""

import posixpath
from collections.abc import Callable

from enrich_site.errors import InputError
from enrich_site.sources import Source
from retrieval.readers.audit.files import WatchedSource
from retrieval.readers.layouts import bibliography, bookdown, d2l, jupyter_book, lists, mdbook, myst, quarto
from retrieval.readers.layouts.layout import Layout, is_unpublished
from retrieval.readers.markup import MAX_TEXT_BYTES
from retrieval.readers.omissions import shortened

MAX_BIBLIOGRAPHIES = 20
# {the file that marks a project: (its tool, what fills its layout)}. In one folder, the first that lists chapters wins.
_TOOLS: dict[str, tuple[str, Callable[[Layout], None]]] = {
    "_quarto.yml": ("quarto", quarto.read),
    "myst.yml": ("myst", myst.read),
    "_toc.yml": ("myst", jupyter_book.read),
    "_bookdown.yml": ("bookdown", bookdown.read),
    "index.Rmd": ("bookdown", bookdown.read),
    "book.toml": ("mdbook", mdbook.read),
    "SUMMARY.md": ("", lists.read),
    "mkdocs.yml": ("", lists.read),
    "Book.txt": ("", lists.read),
    "index.md": ("d2l", d2l.read),
}


def find_layout(source: WatchedSource, encoding: str) -> Layout | None:
    """The outermost project in a folder that lists chapters, if there is one."""
    for contents in _marking_files(source):
        layout = Layout(source, contents, encoding)
        tool, fill = _TOOLS[posixpath.basename(contents)]
        used_before = set(source.used)
        fill(layout)
        if layout.names:
            layout.project.tool = tool
            layout.project.language = layout.about.get("language", "")
            _read_bibliographies(layout)
            return layout
        if tool and layout.unread:
            raise InputError(
                f"{contents} lists no chapter that is in {source.label} as Markdown or a notebook: "
                f"{shortened(layout.unread)}. Import the whole folder of the book."
            )
        source.used = used_before  # They were only looked into.
    return None


def _marking_files(source: Source) -> list[str]:
    """The outermost file of each name in `_TOOLS`, outermost first."""
    found = []
    for marker in _TOOLS:
        names = [name for name in source.names if f"/{name}".endswith(f"/{marker}") and "node_modules/" not in name]
        if names:
            found.append(min(names, key=_depth))
    return sorted(found, key=_depth)


def _depth(name: str) -> int:
    return name.count("/")


def _read_bibliographies(layout: Layout) -> None:
    names = [name for name in layout.source.names if name.endswith(".bib")]
    names.sort(key=is_unpublished)
    for name in names[:MAX_BIBLIOGRAPHIES]:
        # A name with a wrong accent is no reason to refuse the book.
        text = layout.source.read(name, MAX_TEXT_BYTES).decode(errors="replace")
        layout.project.works = bibliography.works(text) | layout.project.works

"""A plain list of chapters: GitBook's `SUMMARY.md`, MkDocs's `mkdocs.yml` or Leanpub's `Book.txt`."""

import posixpath
import re
from urllib.parse import unquote

from retrieval.readers.layouts.layout import Layout

_LISTED = re.compile(
    r"(?im)(?:\]\(<?|^[ \t]*(?:- +(?:[^:\n]*: +)?)?[\"']?)([^\s()<>\"'#:\[][^\n()<>\"'#:\[]*\.(?:[qr]?md|ipynb))\b"
)


def read(layout: Layout) -> None:
    for listed in _LISTED.findall(layout.text(posixpath.basename(layout.contents))):
        link = unquote(listed)
        is_in_docs = not layout.find(link) and layout.find(f"docs/{link}")
        layout.add(f"docs/{link}" if is_in_docs else link)

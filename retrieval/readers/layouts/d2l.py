"""d2l-book: `toc` blocks in `index.md` list the chapters, and theirs the sections. Sphinx's `toctree` does the same."""

import posixpath
import re

from retrieval.readers.layouts.layout import Layout

DEEPEST = 5
_CONTENTS = re.compile(r"(?m)^(?:`{3,}|:{3,})(?:toc|\{toctree\}) *\n((?:(?!```|:::).*\n)*)")
_TITLED = re.compile(r"[^<]*<(.+)>")
_SETTING = re.compile(r"(?m)^(title|author) *= *(.+)")


def read(layout: Layout) -> None:
    if not _CONTENTS.search(layout.text("index.md")):
        return
    for key, value in reversed(_SETTING.findall(layout.text("config.ini"))):
        layout.about["authors" if key == "author" else key] = value.strip()
    layout.add("index.md")
    _add_listed_in(layout, "index.md", depth=0)


def _add_listed_in(layout: Layout, page: str, depth: int) -> None:
    for block in _CONTENTS.findall(layout.text(page)):
        for line in block.split("\n"):
            titled = _TITLED.fullmatch(line.strip())
            listed = titled[1] if titled else line.strip()
            is_option = ": " in listed or listed.startswith((":", "---"))
            if not listed or is_option or "://" in listed:
                continue
            link = posixpath.join(posixpath.dirname(page), listed)
            if "*" in link:
                layout.add_matching(link, depth)
            elif layout.add(link, depth) and depth < DEEPEST:
                _add_listed_in(layout, posixpath.relpath(f"/{layout.find(link)}", f"/{layout.folder}"), depth + 1)

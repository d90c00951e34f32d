"""MyST, which is also Jupyter Book 2: `myst.yml` has the title and the contents, or else all its pages count."""

import posixpath
from fnmatch import fnmatchcase

from retrieval.formulas import Macros
from retrieval.readers.layouts import jupyter_book
from retrieval.readers.layouts.layout import Layout, is_unpublished
from retrieval.readers.settings_text import Settings, about_book, as_text, macros, mapping, texts_by_name


def read(layout: Layout) -> None:
    settings = layout.settings("myst.yml")
    project: Settings = {}
    for extended in layout.lines(settings.get("extends")):
        project |= mapping(layout.settings(as_text(extended)).get("project"))
    project |= mapping(settings.get("project"))
    layout.about = about_book(project)
    layout.project.macros = Macros(macros(project.get("math")))
    if "toc" in project:
        _add(layout, project["toc"], depth=0)
    elif layout.text("_toc.yml"):
        jupyter_book.add_contents(layout)
    else:
        site_parts = texts_by_name(mapping(settings.get("site")).get("parts"))
        excluded = [as_text(item) for item in layout.lines(project.get("exclude"))]
        _add_all_pages(layout, [*excluded, *site_parts.values()])


def _add(layout: Layout, items: object, depth: int) -> None:
    for item in layout.lines(items):
        entry = mapping(item)
        link = as_text(entry.get("file"))
        title = as_text(entry.get("title"))
        if link:
            layout.add(link, depth, title)
        elif "pattern" in entry:
            layout.add_matching(as_text(entry["pattern"]), depth)
        elif "children" in entry:
            layout.add_part(title, depth)
        _add(layout, entry.get("children"), depth + 1 if link else depth)


def _add_all_pages(layout: Layout, excluded: list[str]) -> None:
    patterns = [posixpath.normpath(pattern) for pattern in excluded]
    if layout.find("index"):
        layout.add("index")
    for link in layout.links():
        is_excluded = any(fnmatchcase(link, pattern) for pattern in patterns)
        is_about_repository = link.lower() in ("readme.md", "license.md", "contributing.md", "code_of_conduct.md")
        if not (is_excluded or is_about_repository or is_unpublished(link)):
            layout.add(link)

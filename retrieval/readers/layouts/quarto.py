"""Quarto: `_quarto.yml` lists a book's chapters, parts and appendices, or the pages in a site's sidebar."""

from enrich_site.errors import InputError
from retrieval.readers.layouts import lists
from retrieval.readers.layouts.layout import Layout
from retrieval.readers.settings_text import about_book, as_text, mapping, sequence, texts_by_name


def read(layout: Layout) -> None:
    try:
        settings = layout.settings("_quarto.yml")
    except InputError:
        lists.read(layout)  # The order of its chapters can still be seen.
        if not layout.names:
            raise
        layout.lost.add("file of settings that is not well-formed YAML, apart from its chapters", layout.contents)
        return
    book = mapping(settings.get("book") or settings.get("website"))
    layout.about = about_book(settings) | about_book(book)
    layout.project.cell_options = mapping(settings.get("execute"))
    layout.project.variables = texts_by_name(layout.settings("_variables.yml"))
    _add(layout, book.get("chapters"))
    _add(layout, book.get("appendices"))
    if not layout.entries:
        for sidebar in sequence(book.get("sidebar")):
            _add(layout, mapping(sidebar).get("contents"))


def _add(layout: Layout, items: object) -> None:
    for item in layout.lines(items):
        fields = mapping(item)
        part = as_text(fields.get("part") or fields.get("section"))
        if layout.find(part):
            layout.add(part)
        else:
            layout.add_part(part)
        link = item if isinstance(item, str) else as_text(fields.get("href") or fields.get("file"))
        if "*" in link:
            layout.add_matching(link, depth=0)
        elif link.strip("-"):  # Dashes draw a line in the sidebar.
            layout.add(link, title=as_text(fields.get("text")))
        _add(layout, fields.get("chapters") or fields.get("contents"))

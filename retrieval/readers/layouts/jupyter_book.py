"""Jupyter Book 1: `_toc.yml` has a root, and parts, chapters and sections. `_config.yml` has the title."""

from retrieval.formulas import Macros
from retrieval.readers.layouts.layout import MAX_SETTINGS_BYTES, Layout
from retrieval.readers.settings_text import about_book, as_text, macros, mapping, texts_by_name


def read(layout: Layout) -> None:
    settings = layout.settings("_config.yml")
    sphinx = mapping(mapping(settings.get("sphinx")).get("config"))
    mathjax = mapping(sphinx.get("mathjax3_config") or sphinx.get("mathjax_config"))
    tex = mapping(mathjax.get("tex") or mathjax.get("TeX"))
    layout.about = about_book(mapping(settings.get("repository"))) | about_book(sphinx) | about_book(settings)
    layout.project.macros = Macros(macros(tex.get("macros") or tex.get("Macros")))
    layout.project.variables = texts_by_name(mapping(settings.get("parse")).get("myst_substitutions"))
    add_contents(layout)


def add_contents(layout: Layout) -> None:
    contents = layout.settings("_toc.yml")
    if not contents:
        # Before version 0.11, the file was a bare list.
        contents = layout.parsed(f"chapters:\n{layout.text('_toc.yml', MAX_SETTINGS_BYTES)}", "_toc.yml")
    root = as_text(contents.get("root") or contents.get("file"))
    if root:
        layout.add(root, title=as_text(contents.get("title")))
    _add_children(layout, contents, depth=0)


def _add_children(layout: Layout, parent: dict[str, object], depth: int) -> None:
    for key in ("parts", "subtrees", "chapters", "sections", "entries"):
        for item in layout.lines(parent.get(key)):
            entry = mapping(item)
            link = as_text(entry.get("file"))
            layout.add_part(as_text(entry.get("caption") or entry.get("part")), depth)
            if link:
                layout.add(link, depth, as_text(entry.get("title")))
            if "glob" in entry:
                layout.add_matching(as_text(entry["glob"]), depth)
            _add_children(layout, entry, depth + 1 if link else depth)

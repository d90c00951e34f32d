"""CommonMark with tables, footnotes, front matter and the `dialects`. A block's origin is the line it ends on."""

import re

from markdown_it.token import Token

from enrich_site.tables import decode
from retrieval.readers.blocks import read_blocks
from retrieval.readers.conventions import apply_conventions
from retrieval.readers.dialects.cross_references import resolve_references
from retrieval.readers.dialects.divisions import run_in_titles, shape
from retrieval.readers.dialects.labels import attach_labels, number_targets
from retrieval.readers.dialects.page import MarkdownPage
from retrieval.readers.dialects.rendering import new_page, render
from retrieval.readers.dialects.tex import learn_macros
from retrieval.readers.manuscript import manuscript
from retrieval.readers.markup import parse_html
from retrieval.readers.settings_text import about_book, macros, mapping, parse_settings, texts_by_name
from retrieval.readers.structure import BookFile, Manuscript

LONGEST_FRONT_MATTER = 20_000  # characters
_YAML = re.compile(r"\A---+ *\n((?:.*\n)*?)(?:---+|\.\.\.) *(?:\n|\Z)")
_TOML = re.compile(r"\A\+\+\+\n((?:.*\n)*?)\+\+\+(?:\n|\Z)")


def read(file: BookFile) -> Manuscript:
    text = re.sub(r"\r\n?", "\n", decode(file.data, file.name, file.encoding))
    page = new_page(file)
    body = take_front_matter(page, text)
    page.sample = body
    tokens = page.blocks(body, lines_before=text.count("\n") - body.count("\n"))
    return as_manuscript(page, tokens, original=file.data)


def take_front_matter(page: MarkdownPage, text: str) -> str:
    """Tell the page what its front matter says, and return the text after it."""
    found = _YAML.match(text) or _TOML.match(text)
    if not found:
        return text
    stated = found[1]
    if text.startswith("+"):
        stated = re.sub(r"(?m)^(\w+) *= *", r"\1: ", stated)  # Hugo's TOML, as far as we need it.
    try:
        settings = parse_settings(stated[:LONGEST_FRONT_MATTER])
    except ValueError:
        page.lost.add("front matter that cannot be read", "line 1", stated)
        return text[found.end() :]
    if not settings:
        return text  # The dashes are rules around the first paragraph.
    page.about = about_book(settings)
    page.cell_options = mapping(settings.get("execute"))
    for name, body in macros(settings.get("math")).items():
        learn_macros(page, rf"\def\{name}{{{body}}}")
    page.project.variables.update(texts_by_name(mapping(settings.get("myst", settings)).get("substitutions")))
    for name, value in texts_by_name(settings).items():
        page.project.variables.setdefault(name, value)
    if not page.tool and settings.keys() & {"jupytext", "kernelspec"}:
        page.tool = "myst"
    return text[found.end() :]


def as_manuscript(page: MarkdownPage, tokens: list[Token], original: bytes = b"") -> Manuscript:
    """References stay unworded in one chapter of several, since their labels may be in a later one."""
    root = parse_html(render(page, tokens), page.file.name)
    attach_labels(root)
    shape(root, page)
    number_targets(root, page)
    run_in_titles(root)
    apply_conventions(root)
    page.pictures.name_images(root)
    blocks = read_blocks(root, page.lost)
    if page.file.project is None:
        page.project.language = page.about.get("language", "")
        resolve_references(blocks, page.project, page.lost)
    return manuscript(
        blocks, page.file.name, "markdown", page.pictures.read, page.lost, original=original, **page.about
    )

"""Jupyter notebooks: Markdown cells with their attachments, and code cells with the outputs that were saved."""

import base64
import binascii
import json
import re
from urllib.parse import quote

from markdown_it.token import Token

from enrich_site.errors import InputError
from enrich_site.tables import decode
from retrieval.readers.dialects import cells
from retrieval.readers.dialects.page import MarkdownPage, listing, markup
from retrieval.readers.dialects.rendering import new_page
from retrieval.readers.markdown import as_manuscript, take_front_matter
from retrieval.readers.settings_text import Settings, about_book, is_off, mapping, sequence
from retrieval.readers.structure import BookFile, Manuscript

_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def read(file: BookFile) -> Manuscript:
    notebook = _parse(file)
    page = new_page(file)
    page.about = about_book(mapping(notebook.get("metadata")))
    page.about.pop("language", None)  # That of its code.
    all_cells = [mapping(cell) for cell in sequence(notebook["cells"])]
    page.sample = "\n".join(_text(cell.get("source")) for cell in all_cells if cell.get("cell_type") == "markdown")
    tokens = []
    for number, cell in enumerate(all_cells, 1):
        page.place = f"cell {number}"
        source = _text(cell.get("source"))
        metadata = mapping(cell.get("metadata"))
        if number == 1 and cell.get("cell_type") != "code":
            source = take_front_matter(page, source)
        if cell.get("cell_type") == "code":
            tokens += _code_cell(page, source, metadata, sequence(cell.get("outputs")))
        elif cell.get("cell_type") == "markdown" and not cells.has_tag(metadata, "remove-cell"):
            tokens += page.blocks(_with_attachments(page, source, mapping(cell.get("attachments"))))
        elif source.strip():
            page.omit("raw or hidden cell", source)
    return as_manuscript(page, tokens)


def _parse(file: BookFile) -> Settings:
    try:
        notebook = mapping(json.loads(decode(file.data, file.name, file.encoding)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.name} is not a notebook, since it is not well-formed JSON: {error}") from error
    if "cells" not in notebook:
        raise InputError(f"{file.name} has no cells. If it is an old notebook, open it in Jupyter and save it again.")
    return notebook


def _text(value: object) -> str:
    """A notebook keeps a text whole, or as a list of its lines."""
    text = "".join(line for line in sequence(value) if isinstance(line, str))
    return re.sub(r"\r\n?", "\n", text)


def _picture(page: MarkdownPage, forms: Settings) -> str:
    """The name of the picture among the forms of an output or an attachment, or "" if there is none."""
    for kind in _PICTURE_TYPES:
        if kind not in forms:
            continue
        data = _text(forms[kind]).encode(errors="replace")
        try:
            return page.pictures.embed(data if b"<svg" in data else base64.b64decode(data))
        except binascii.Error:
            return page.pictures.embed(data)  # It is then reported like any other broken picture.
    return ""


def _with_attachments(page: MarkdownPage, source: str, attachments: Settings) -> str:
    for name in sorted(attachments, key=len, reverse=True):
        picture = _picture(page, mapping(attachments[name]))
        if picture:
            source = source.replace(f"attachment:{name}", picture)
            source = source.replace(f"attachment:{quote(name, errors='replace')}", picture)
    return source


def _code_cell(page: MarkdownPage, source: str, metadata: Settings, outputs: list[object]) -> list[Token]:
    options, code = cells.with_option_lines(metadata | cells.figure_options(metadata), source)
    is_hidden = cells.has_tag(options, "remove-cell") or cells.has_tag(options, "remove-output")
    if is_hidden or is_off(options.get("include")):
        if outputs:
            page.omit("output that the book hides")
        outputs = []
    pictures = []
    printed = []
    for output in outputs:
        picture = _picture(page, mapping(mapping(output).get("data")))
        if picture:
            pictures.append(picture)
        else:
            printed += _printed(page, mapping(output))
    return cells.cell(page, options, code, pictures) + printed


def _printed(page: MarkdownPage, output: Settings) -> list[Token]:
    """What code printed is kept for export, but is not teaching text."""
    forms = mapping(output.get("data"))
    html = _text(forms.get("text/html"))
    written = _text(forms.get("text/markdown") or forms.get("text/latex"))
    if written or "<table" in html:
        content = page.blocks(written) if written else [markup(html)]
        return [markup("<div data-aside>"), *content, markup("</div>")]
    if output.get("output_type") == "error" or forms.keys() - {"text/plain"}:
        page.omit("output that is an error, a widget or an interactive chart")
        return []
    text = _text(output.get("text") or forms.get("text/plain"))
    return listing(_COLOUR_CODE.sub("", text), teaching=False)

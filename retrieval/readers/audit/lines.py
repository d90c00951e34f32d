"""The contents of the formats that are counted line by line: plain text, PDF and Book JSON."""

import json
import re
from contextlib import closing
from typing import Any

from enrich_site.tables import decode
from retrieval.readers.audit.contents import Contents, Shown, picture_name
from retrieval.readers.structure import BookFile

# A list numbers its items itself.
_ITEM_NUMBER = re.compile(r"^\s*\d{1,3}[.)]\s")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+")
# Book JSON's keys whose values are not shown as text.
_NOT_TEXT = ("id", "concepts", "language", "subject", "licence", "license")


def count_text(file: BookFile) -> Contents:
    contents = Contents()
    for number, line in enumerate(decode(file.data, file.name, file.encoding).splitlines(), 1):
        contents.runs.append(Shown(_ITEM_NUMBER.sub("", line), f"line {number}"))
    return contents


def count_pdf(file: BookFile) -> Contents:
    import pypdfium2 as pdfium

    contents = Contents()
    with closing(pdfium.PdfDocument(file.data)) as document:
        for number in range(1, len(document) + 1):
            place = f"page {number}"
            with closing(document[number - 1]) as page:
                text = page.get_textpage().get_text_range()
                pictures = len(list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])))
            # U+FFFE ends a line in the middle of a word.
            for line in text.replace("\ufffe", "").splitlines():
                # Where two directions meet, numbers and Latin words come in pieces and in any order.
                right_to_left = " ".join(_RIGHT_TO_LEFT.findall(line))
                contents.runs.append(Shown(right_to_left or _ITEM_NUMBER.sub("", line), place))
            for picture in range(1, pictures + 1):
                contents.pictures.append(Shown(f"page-{number}-picture-{picture}", place))
    return contents


def count_json(file: BookFile) -> Contents:
    contents = Contents()
    text = decode(file.data, file.name, file.encoding)
    waiting: list[tuple[str, str, Any]] = [("", "", json.loads(text, parse_int=str, parse_float=str, strict=False))]
    chapter = None
    while waiting:
        place, key, value = waiting.pop()
        if isinstance(value, dict):
            for name, inner in reversed(value.items()):
                waiting.append((f"{place} {name}".strip()[:200], name.strip().lower(), inner))
        elif isinstance(value, list):
            for index in reversed(range(len(value))):
                waiting.append((f"{place} {index + 1}"[:200], key, value[index]))
        elif not isinstance(value, str) or key in _NOT_TEXT:
            continue
        elif key == "images":
            paths = [path for path in re.split("[;\n]", value) if path.strip()]
            contents.pictures += [Shown(picture_name(path), place) for path in paths]
        elif key != "chapter":
            contents.runs.append(Shown(value, place))
        elif value != chapter:  # Each section repeats its chapter's title.
            chapter = value
            contents.runs.append(Shown(value, place))
    return contents

"""The pictures of a WIT file (Srinivasan et al. 2021) that concern a book's concepts."""

import csv
import gzip
import io
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.concepts import Mentions
from retrieval.picture_sources.markup import Shown

REQUIRED = {"language", "image_url", "page_title"}
MAX_FIELD = 2**22


def read_wit(
    path: Path, concepts: Sequence[str], language: str, articles: int, progress: Progress = SILENT
) -> list[Shown]:
    """Rows whose title or caption mentions a concept, from at most `articles` pages a concept.

    Pages that have the concept in their title come first, as they would in a search.
    """
    mentions = Mentions(concepts)
    pages: dict[tuple[int, bool], dict[str, list[Shown]]] = defaultdict(dict)
    for row in _rows(path, progress):
        if row["language"].strip().lower() != language:
            continue
        title, caption = row["page_title"], row.get("caption_reference_description", "")
        in_title = mentions.within(title)
        for concept in in_title | mentions.within(caption):
            kept = pages[concept, concept in in_title]
            if title in kept or len(kept) < articles:
                name = unquote(row["image_url"].partition("?")[0].rpartition("/")[2])
                alt = row.get("caption_alt_text_description", "")
                kept.setdefault(title, []).append(Shown(name.replace("_", " "), caption, alt))
    found: dict[str, Shown] = {}
    for concept in range(len(concepts)):
        for page in [*pages[concept, True].values(), *pages[concept, False].values()][:articles]:
            for shown in page:
                if shown.name and not (shown.name in found and found[shown.name].caption):
                    found[shown.name] = shown
    return list(found.values())


def _rows(path: Path, progress: Progress) -> Iterator[dict[str, str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD))
    try:
        with path.open("rb") as raw:
            progress.start(f"Reading {path.name} (MB)", (path.stat().st_size >> 20) + 1)
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
            lines = iter(lambda: text.readline(2 * MAX_FIELD).replace("\0", ""), "")
            header = next(lines, "").lower()
            columns = [re.sub(r"\W+", "_", name).strip("_") for name in re.split("[\t,;]", header)]
            reader = csv.DictReader(lines, columns, delimiter=max("\t,;", key=header.count), restval="")
            if not set(columns) >= REQUIRED:
                raise InputError(
                    f"{path.name}: not a WIT file. Its first line must name the columns {', '.join(sorted(REQUIRED))}."
                )
            megabytes = 0
            for number, row in enumerate(reader):
                if number % 2000 == 0:
                    progress.advance((raw.tell() >> 20) - megabytes)
                    megabytes = raw.tell() >> 20
                yield row
    except (OSError, EOFError, zlib.error, csv.Error, UnicodeDecodeError) as error:
        raise InputError(f"{path.name}: cannot be read as a WIT file ({error})") from error

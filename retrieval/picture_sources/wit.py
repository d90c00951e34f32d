"""The pictures of a WIT file (Srinivasan et al. 2021) that concern a book's concepts."""

import csv
import gzip
import io
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.books.concepts import Mentions
from retrieval.picture_sources.gatherers import Lookup, WikipediaGatherer, file_lookups
from retrieval.wikimedia.markup import ShownPicture, last_part, once_each

REQUIRED = {"language", "image_url", "page_title"}
MAX_FIELD = 2**22


class WitGatherer(WikipediaGatherer):
    """The file's rows stand in for searching. The pictures and their credits still come from Wikipedia."""

    def first_lookups(self, progress: Progress) -> list[Lookup]:
        if self.file is None:
            raise InputError("Choose a WIT file.")
        return file_lookups(read_wit(self.file, self.plan.concepts, self.plan.language, self.plan.articles, progress))


def read_wit(
    path: Path, concepts: Sequence[str], language: str, articles: int, progress: Progress = SILENT
) -> list[ShownPicture]:
    """Rows whose title or caption mentions a concept, from at most `articles` pages a concept.

    Pages that have the concept in their title come first, as they would in a search.
    """
    mentions = Mentions(concepts, language)
    # {concept's index: {page's title: its pictures}}
    by_title: dict[int, dict[str, list[ShownPicture]]] = defaultdict(dict)
    by_caption: dict[int, dict[str, list[ShownPicture]]] = defaultdict(dict)
    for row in _rows(path, progress):
        if row["language"].strip().lower() != language:
            continue
        title = row["page_title"]
        in_title = mentions.within(title)
        in_caption = mentions.within(row.get("caption_reference_description", ""))
        for concept in in_title | in_caption:
            pages = by_title[concept] if concept in in_title else by_caption[concept]
            if title in pages or len(pages) < articles:
                pages.setdefault(title, []).append(_picture(row))

    pictures = []
    for concept in range(len(concepts)):
        ranked_pages = [*by_title[concept].values(), *by_caption[concept].values()]
        for page in ranked_pages[:articles]:
            pictures += page
    return once_each(pictures)


def _picture(row: dict[str, str]) -> ShownPicture:
    return ShownPicture(
        name=last_part(row["image_url"]).replace("_", " "),
        caption=row.get("caption_reference_description", ""),
        alt=row.get("caption_alt_text_description", ""),
    )


def _rows(path: Path, progress: Progress) -> Iterator[dict[str, str]]:
    """The rows of a plain or gzipped table, one at a time: the whole data set has many gigabytes."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD))
    try:
        with path.open("rb") as raw:
            progress.start(f"Reading {path.name} (MB)", (path.stat().st_size >> 20) + 1)
            is_gzipped = raw.peek(2)[:2] == b"\x1f\x8b"
            stream = gzip.GzipFile(fileobj=raw) if is_gzipped else raw
            text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
            megabytes = 0
            for number, row in enumerate(_table_reader(text, path.name)):
                if number % 2000 == 0:
                    progress.advance((raw.tell() >> 20) - megabytes)
                    megabytes = raw.tell() >> 20
                yield row
    except (OSError, EOFError, zlib.error, csv.Error, UnicodeDecodeError) as error:
        raise InputError(f"{path.name}: cannot be read as a WIT file ({error})") from error


def _table_reader(text: io.TextIOBase, name: str) -> Iterator[dict[str, str]]:
    lines = iter(lambda: text.readline(2 * MAX_FIELD).replace("\0", ""), "")
    header = next(lines, "").lower()
    columns = [re.sub(r"\W+", "_", column).strip("_") for column in re.split("[\t,;]", header)]
    if not REQUIRED.issubset(columns):
        required = ", ".join(sorted(REQUIRED))
        raise InputError(f"{name}: not a WIT file. Its first line must name the columns {required}.")
    delimiter = max("\t,;", key=header.count)
    return csv.DictReader(lines, columns, delimiter=delimiter, restval="")

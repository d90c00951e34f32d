"""A Wikipedia article, saved as a zip that imports like any other web page."""

import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

from django.core.files import File
from lxml import etree

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from enrich_site.tables import decode
from enrich_site.uploads import stash
from retrieval.readers.markup import Element, parse_html
from retrieval.text.plain import usable
from retrieval.wikimedia.client import Wikipedia
from retrieval.wikimedia.files import FileInfo
from retrieval.wikimedia.markup import file_name, shown_pictures
from retrieval.wikimedia.policy import SHORT_JOB

_ADDRESS = re.compile(r"(?:https?://)?([a-z-]+)\.(?:m\.)?wikipedia\.org/wiki/([^?#]+).*")


def stash_article(article: str, progress: Progress) -> str:
    """Keep the article as if it had been uploaded, and return its name in storage."""
    with saved_article(article, progress) as path, path.open("rb") as file:
        return stash(File(file, path.name))


@contextmanager
def saved_article(article: str, progress: Progress) -> Iterator[Path]:
    """A temporary zip of the article. `article` is a title in the English Wikipedia, or an address in any."""
    language, title = _language_and_title(article.strip())
    progress.start(f"Fetching “{title}”")
    stem = re.sub(r"\W+", " ", title)[:50].strip()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{stem} on Wikipedia.zip")
        with Wikipedia(language, SHORT_JOB) as wikipedia, zipfile.ZipFile(path, "w") as archive:
            html = wikipedia.article_html(title)
            root = parse_html(decode(html, title, "utf-8"), title)
            root.set("lang", language)
            _state_address(root, language, title)
            files = wikipedia.file_infos([shown.name for shown in shown_pictures(html)])
            places = {}
            for name in progress.track(files, "Fetching pictures"):
                places[name] = _save(name, files[name], wikipedia, archive)
            _link_pictures(root, files, places)
            archive.writestr("article.html", etree.tostring(root, method="html"))
        yield path


def _language_and_title(article: str) -> tuple[str, str]:
    address = _ADDRESS.fullmatch(article)
    if not address:
        return "en", article
    return address[1], unquote(address[2]).replace("_", " ")


def _state_address(root: Element, language: str, title: str) -> None:
    """For the credit in an export. The page's own statement comes first, because the title may be a redirect."""
    address = f"https://{language}.wikipedia.org/wiki/{quote(title.replace(' ', '_'))}"
    etree.SubElement(root, "link", rel="canonical", href=address)


def _link_pictures(root: Element, files: dict[str, FileInfo], places: dict[str, str]) -> None:
    """Point each picture at its place in the archive, and note its credit where the HTML reader looks for it."""
    for image in root.iter("img"):
        name = file_name(unquote(image.get("resource", "")))
        if name in files:
            image.set("src", quote(places[name]))
            image.set("data-author", usable(files[name].author))
            image.set("data-licence", usable(files[name].licence))
            image.set("data-source", usable(files[name].source))


def _save(name: str, file: FileInfo, wikipedia: Wikipedia, archive: zipfile.ZipFile) -> str:
    """Where the picture is in the archive. For one that is not, the import report will show why."""
    place = f"pictures/{name}"
    if file.unusable:
        return f"{place} ({file.unusable})"
    try:
        archive.writestr(place, wikipedia.download(file.url))
    except InputError as error:
        return f"{place} ({error})"
    return place

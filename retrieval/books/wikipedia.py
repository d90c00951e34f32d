"""A Wikipedia article, saved as a zip that imports like any other web page."""

import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

from lxml import etree

from enrich_site.errors import InputError
from enrich_site.progress import Progress
from enrich_site.tables import decode
from retrieval.books.text import usable
from retrieval.picture_sources.fetch import UnreachableError
from retrieval.picture_sources.markup import file_name, shown_pictures
from retrieval.picture_sources.wikimedia import FileInfo, Wikipedia
from retrieval.readers.markup import parse_html

_ADDRESS = re.compile(r"(?:https?://)?([a-z-]+)\.(?:m\.)?wikipedia\.org/wiki/([^?#]+).*")


@contextmanager
def saved_article(article: str, progress: Progress) -> Iterator[Path]:
    """`article` is a title in the English Wikipedia, or an address in any."""
    address = _ADDRESS.fullmatch(article.strip())
    language, title = (address[1], unquote(address[2]).replace("_", " ")) if address else ("en", article.strip())
    progress.start(f"Fetching “{title}”")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, re.sub(r"\W+", " ", title)[:50].strip() + " on Wikipedia.zip")
        with Wikipedia(language) as wikipedia, zipfile.ZipFile(path, "w") as archive:
            html = wikipedia.article_html(title)
            root = parse_html(decode(html, title, "utf-8"), title)
            root.set("lang", language)
            files = wikipedia.file_infos([shown.name for shown in shown_pictures(html)])
            places = {
                name: _save(name, files[name], wikipedia, archive)
                for name in progress.track(files, "Fetching pictures")
            }
            for image in root.iter("img"):
                if (name := file_name(unquote(image.get("resource", "")))) in files:
                    image.set("src", quote(places[name]))
                    for detail in ("author", "licence", "source"):
                        image.set(f"data-{detail}", usable(getattr(files[name], detail)))
            archive.writestr("article.html", etree.tostring(root, method="html"))
        yield path


def _save(name: str, file: FileInfo, wikipedia: Wikipedia, archive: zipfile.ZipFile) -> str:
    """Where the picture is in the archive. For one that is not, the import report will show why."""
    try:
        if not (problem := file.unusable):
            archive.writestr(f"pictures/{name}", wikipedia.download(file.url))
            return f"pictures/{name}"
    except UnreachableError:
        raise
    except InputError as error:
        problem = str(error)
    return f"pictures/{name} ({problem})"

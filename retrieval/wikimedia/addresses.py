"""Which file an address on Commons or Wikipedia shows. The address is only read, never fetched."""

import re
from dataclasses import dataclass
from urllib.parse import SplitResult, parse_qs, unquote, urlsplit

_WIKI_HOST = re.compile(r"commons(?:\.m)?\.wikimedia\.org|(?P<language>[a-z-]+)(?:\.m)?\.wikipedia\.org")
_MEDIA_HOSTS = ("upload.wikimedia.org", "thumb.wikimedia.org")
_MEDIA_PATH = re.compile(r"/wikipedia/(?P<wiki>[a-z-]+)/(?:thumb/)?[0-9a-f]/[0-9a-f]{2}/(?P<name>[^/]+)(?:/[^/]+)?")
# Each language translates "File:" and "Special:FilePath/", so a file's page is known by its ending.
_FILE_TITLE = re.compile(r"(?is)[^:/]+:(?:[^/]+/)*(?P<name>[^/]+\.(?:jpe?g|png|gif|svg|tiff?|webp|xcf))")
_NOT_IN_A_NAME = re.compile(r"[\0-\x1f|#<>\[\]{}]")


@dataclass(frozen=True)
class WikiFile:
    name: str  # without "File:"
    language: str  # of the Wikipedia that shows it; empty for Commons


def file_at(address: str) -> WikiFile | None:
    """The file of a file page, a thumbnail, an original or Wikipedia's media viewer. None for any other text."""
    address = address.strip()
    try:
        url = urlsplit(address if "//" in address else f"//{address}")
    except ValueError:
        return None
    host = url.hostname or ""
    media = _MEDIA_PATH.fullmatch(url.path)
    if host in _MEDIA_HOSTS and media:
        return _wiki_file(unquote(media["name"]), "" if media["wiki"] == "commons" else media["wiki"])
    wiki = _WIKI_HOST.fullmatch(host)
    title = _FILE_TITLE.fullmatch(_title_in(url))
    if wiki and title:
        return _wiki_file(title["name"], wiki["language"] or "")
    return None


def is_file_name(name: str) -> bool:
    return 0 < len(name) <= 255 and not _NOT_IN_A_NAME.search(name)


def _title_in(url: SplitResult) -> str:
    if url.fragment.startswith("/media/"):
        return unquote(url.fragment.removeprefix("/media/"))
    if url.path.startswith("/wiki/"):
        return unquote(url.path.removeprefix("/wiki/"))
    return parse_qs(url.query).get("title", [""])[0]


def _wiki_file(name: str, language: str) -> WikiFile | None:
    return WikiFile(name.replace("_", " "), language) if is_file_name(name) else None

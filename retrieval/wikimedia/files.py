"""What a wiki's API says about a file: its credit, whether to use it, and its address at each width."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin, urlsplit

from retrieval.attribution import author_name
from retrieval.text.plain import usable
from retrieval.wikimedia.markup import plain_text
from retrieval.wikimedia.policy import FULL_WIDTH, SMALL_WIDTH, STANDARD_WIDTHS

# Only an icon is no wider than this, so the API names a true thumbnail, whose address serves for every width.
ASKED_WIDTH = 60
FILE_QUERY = {
    "prop": "imageinfo",
    "iiprop": "url|size|mime|extmetadata|badfile",
    "iiurlwidth": ASKED_WIDTH,
    "iiextmetadatamultilang": 1,
    "iiextmetadatafilter": (
        "LicenseShortName|Artist|Attribution|Credit|ImageDescription|NonFree|DeletionReason|Restrictions|Categories"
    ),
}
# Commons has no flag for mature material, but it sorts it into categories.
_MATURE_CATEGORY = re.compile(
    r"(?i)\b(?:nudes?|nudity|topless|porn\w*|erotic\w*|bdsm|nsfw|masturbat\w+|sexual intercourse"
    r"|sex (?:acts|positions|practices|toys)|(?:oral|anal|vaginal) sex)\b"
)
_WIDTH_IN_ADDRESS = re.compile(rf"(/(?:[^/]*?-)??){ASKED_WIDTH}(px-[^/]*)$")


@dataclass(frozen=True)
class FileInfo:
    url: str  # wide enough for print
    small_url: str
    full_width: int  # of the file at `url`
    width: int  # of the original, like the height
    height: int
    description: str
    description_language: str  # empty if the file's page does not say
    author: str
    licence: str
    source: str
    unusable: str  # the reason to leave it out, if there is one
    restriction: str  # the reason not to suggest it, if there is one


def read_file_info(page: dict[str, Any], site: str, language: str) -> FileInfo:
    """`page` is one of `query.pages`, with its `imageinfo`. Text is taken in `language` if there is a choice."""
    info = page["imageinfo"][0]
    fields = info.get("extmetadata") or {}  # PHP writes an empty object as a list
    meta = {}
    languages = {}
    for name, field in fields.items():
        languages[name], markup = _in_language(field["value"], language)
        meta[name] = plain_text(usable(markup))
    width = int(info.get("width", 0))
    thumbnail = urljoin(site, info.get("thumburl", ""))
    is_drawing = info.get("mime") == "image/svg+xml"  # It is drawn at any width.
    widths = [step for step in STANDARD_WIDTHS if is_drawing or step < width]
    full_width = _widest(widths, FULL_WIDTH)
    return FileInfo(
        url=_at_width(thumbnail, full_width),
        small_url=_at_width(thumbnail, _widest(widths, SMALL_WIDTH)),
        full_width=full_width,
        width=width,
        height=int(info.get("height", 0)),
        description=meta.get("ImageDescription", ""),
        description_language=languages.get("ImageDescription", ""),
        author=_author(meta),
        licence=meta.get("LicenseShortName", ""),
        source=info.get("descriptionurl", ""),
        unusable=_why_unusable(info.get("mime", ""), meta, widths, thumbnail),
        restriction=_restriction(page, meta),
    )


def _widest(widths: list[int], wanted: int) -> int:
    """The largest of `widths` up to `wanted`.

    They are all below the file's own. At that or more, Wikimedia names the original, which it refuses to programs.
    """
    return max((step for step in widths if step <= wanted), default=ASKED_WIDTH)


def _at_width(thumbnail: str, width: int) -> str:
    address = urlsplit(thumbnail)
    return address._replace(path=_WIDTH_IN_ADDRESS.sub(rf"\g<1>{width}\2", address.path)).geturl()


def _in_language(value: object, language: str) -> tuple[str, str]:
    """A field's language and text: in `language`, or else in English, or else in any."""
    if not isinstance(value, dict):
        return "", str(value)
    texts = {code: str(text) for code, text in value.items() if code != "_type" and text}
    for code in (language, "en", *texts):
        if code in texts:
            return code, texts[code]
    return "", ""


def _author(meta: dict[str, str]) -> str:
    """The credit line that the author asks for, or else the first field that names somebody."""
    for field in ("Attribution", "Artist", "Credit"):
        name = author_name(meta.get(field, ""))
        if name:
            return name
    return ""


def _why_unusable(media_type: str, meta: dict[str, str], widths: list[int], thumbnail: str) -> str:
    if not media_type.startswith("image/"):
        return "not a picture"
    if meta.get("NonFree", "").lower() not in ("", "false", "0"):
        return "not free to reuse"
    if meta.get("DeletionReason"):
        return "nominated for deletion"
    if ASKED_WIDTH not in widths:
        return "as small as an icon"
    if not _WIDTH_IN_ADDRESS.search(urlsplit(thumbnail).path):
        return "Wikimedia has no thumbnail of it"
    return ""


def _restriction(page: dict[str, Any], meta: dict[str, str]) -> str:
    if page.get("badfile") or _MATURE_CATEGORY.search(meta.get("Categories", "")):
        return "marked as mature"
    if meta.get("Restrictions"):
        return "marked as restricted: " + meta["Restrictions"].replace("|", ", ")
    return ""

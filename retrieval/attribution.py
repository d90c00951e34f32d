"""A picture's author and title, as a credit names them."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

# What uploaders write where a name belongs, in the languages of Commons' larger Wikipedias.
_OWN_WORK = (
    r"(?:my )?own (?:work|photo(?:graph)?)(?: by (?:the )?(?:original )?uploader)?|self[- ]?(?:made|photographed)"
    r"|self-published work|eigenes werk|eigene aufnahme|selbst fotografiert|travail personnel|trabajo propio"
    r"|obra propia|obra do próprio|trabalho próprio|opera propria|eigen werk|praca własna|eget arbete"
    r"|собственная работа|投稿者自身による著作物|自己的作品"
)
_BESIDE_NAME = re.compile(
    rf"(?i)^\(?(?:{_OWN_WORK})\)?(?:\.?$|\s*[,;:–-]\s*| by )|(?:\s?[,;–-]\s?|\s\()(?:{_OWN_WORK})\)?\.?$"
)
_WIKI_FILE_PAGE = re.compile(r"https?://[\w.-]+\.wiki[mp]edia\.org/wiki/[^:/]+:([^?#]+)")
_CAMERA_NAME = re.compile(r"(?i)(?:img|image|dsc[nf]?|pxl|p|photo|picture|scan|embedded|enrich)?(?=.*\d)[\da-f\W_]+")
_PICTURE_SUFFIX = re.compile(r"(?i)(?:\.(?:jpe?g|png|gif|svg|tiff?|webp|bmp|avif|heic))+$")


def author_name(stated: str) -> str:
    """The author without "Own work", which names nobody."""
    return _BESIDE_NAME.sub("", stated.strip()).strip()


def picture_title(name: str, source: str) -> str:
    """The title of its page on Commons, or else its file's name. Empty for a name that a camera or program gave."""
    page = _WIKI_FILE_PAGE.match(source)
    file_name = unquote(page[1]) if page else PurePosixPath(name).name
    title = _PICTURE_SUFFIX.sub("", file_name).replace("_", " ").strip()
    if not page and _CAMERA_NAME.fullmatch(title):
        return ""
    return title

"""The sources of pictures, by the name that a gathering is given."""

from enrich_site.errors import InputError
from retrieval.picture_sources.base import PictureSource
from retrieval.picture_sources.wikipedia import WikipediaSource
from retrieval.picture_sources.wit import WitSource

SOURCES: dict[str, type[PictureSource]] = {
    "wikipedia": WikipediaSource,
    "wit": WitSource,
}


def source_named(name: str) -> type[PictureSource]:
    if name not in SOURCES:
        raise InputError(f"There is no source of pictures called “{name}”. These exist: {', '.join(SOURCES)}.")
    return SOURCES[name]

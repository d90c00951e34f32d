"""Finding the bank's pictures by the names that people write in tables and forms."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Q

from enrich_site.errors import InputError
from retrieval.models.images import Entry, Image

MOST_IN_QUERY = 10_000  # SQLite limits the variables of one statement
ROWS_PER_READ = 10_000


class NamedPicture(NamedTuple):
    name: str  # as it was imported
    blocked: bool


Found = dict[str, NamedPicture]  # by hash


def find_pictures(names: Collection[str]) -> dict[str, Found]:
    """For each name or hash, its pictures; failing any, those whose name differs only in case or leading folders."""
    entries = Entry.objects.values_list("name", "image_id")
    blocked = set(Image.objects.filter(blocked=True).values_list("pk", flat=True))
    found: dict[str, Found] = {name: {} for name in names}

    candidates = entries
    if len(names) <= MOST_IN_QUERY:
        candidates = entries.filter(Q(name__in=names) | Q(image__in=names))
    for name, image in candidates.iterator(ROWS_PER_READ):
        for wanted in found.keys() & {name, image}:
            found[wanted][image] = NamedPicture(name, image in blocked)

    missing_by_file_name = defaultdict(list)
    for wanted in names:
        if not found[wanted]:
            missing_by_file_name[_path_parts(wanted)[-1]].append(wanted)
    if not missing_by_file_name:
        return found

    for name, image in entries.iterator(ROWS_PER_READ):
        parts = _path_parts(name)
        for wanted in missing_by_file_name.get(parts[-1], ()):
            if _end_alike(parts, _path_parts(wanted)):
                found[wanted][image] = NamedPicture(name, image in blocked)
    return found


def only_picture(name: str, found: Found) -> tuple[str, str]:
    """The hash and imported name of the one usable picture that was found for `name`."""
    if not found:
        raise InputError(f"no picture was imported as “{name}”. Import the pictures first.")
    if len(found) > 1:
        raise InputError(f"{len(found)} different pictures are named “{name}”. Give its folder, or its SHA-256.")
    [(image, picture)] = found.items()
    if picture.blocked:
        raise InputError(f"“{name}” is blocked")
    return image, picture.name


def _path_parts(name: str) -> list[str]:
    folded = unicodedata.normalize("NFC", name).casefold()
    return folded.replace("\\", "/").removeprefix("./").split("/")


def _end_alike(one: list[str], other: list[str]) -> bool:
    shared = min(len(one), len(other))
    return one[-shared:] == other[-shared:]

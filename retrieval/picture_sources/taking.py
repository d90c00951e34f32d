"""Taking candidates from the web into the bank, as thumbnails."""

from collections.abc import Sequence

from enrich_site.errors import InputError
from enrich_site.progress import SILENT, Progress
from retrieval.bank.store import NewPicture, store_pictures
from retrieval.models.images import Collection, Entry
from retrieval.models.web import WebPicture
from retrieval.picture_sources.base import Candidate
from retrieval.picture_sources.web import WebPictures


def take_thumbnails(
    web: WebPictures, candidates: Sequence[Candidate], collection: Collection, progress: Progress = SILENT
) -> list[Entry | InputError]:
    """For each candidate its entry, or the reason why it has none. Safe to repeat; call it outside any transaction."""
    files = web.thumbnails(candidates)
    outcomes: list[Entry | InputError] = []
    for candidate in candidates:
        file = files[candidate.reference]
        if isinstance(file, InputError):
            outcomes.append(file)
        else:
            outcomes.append(_store(candidate, candidate.picture(file, web.language), collection))
        progress.changed()
    return outcomes


def _store(candidate: Candidate, picture: NewPicture, collection: Collection) -> Entry | InputError:
    report = store_pictures(collection, [picture])
    [entry_id] = report.entry_ids
    if entry_id is None:
        _, reason = report.skipped[0]
        return InputError(reason)
    entry = Entry.objects.select_related("image").get(pk=entry_id)
    is_largest = 0 < candidate.full_width <= entry.image.width
    mark = {
        "reference": candidate.reference,
        "full_width": candidate.full_width,
        "full_size": entry.image if is_largest else None,
        "restriction": candidate.restriction,
    }
    WebPicture.objects.get_or_create(entry=entry, defaults=mark)
    return entry

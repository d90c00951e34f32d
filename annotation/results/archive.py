"""One zip for replication: the answers, the guidelines, what raters saw, and the results."""

import io
import zipfile
from collections.abc import Iterable, Iterator

from django.template.loader import render_to_string

from annotation.answer_export.files import export_names, file_lines
from annotation.models.campaigns import Campaign
from annotation.models.items import Item
from annotation.results.files import file_names, get_file
from annotation.results.study import Study
from retrieval.bank.files import read_file
from retrieval.models.images import Entry, Image

Member = tuple[str, Iterable[str | bytes]]


def archive_chunks(study: Study) -> Iterator[bytes]:
    """The zip as it is written, so that a download starts at once and memory stays flat."""
    sink = _Sink()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in _members(study):
            with archive.open(name, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk.encode() if isinstance(chunk, str) else chunk)
                    yield sink.take()
    yield sink.take()


class _Sink(io.BytesIO):
    """A stream that cannot be rewound, which makes zipfile write strictly in order."""

    def tell(self) -> int:
        raise OSError

    def take(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written


def _members(study: Study) -> Iterator[Member]:
    yield "README.txt", [render_to_string("annotation/results/archive_readme.txt", {"study": study})]
    for campaign in study.campaigns:
        for name, chunks in _campaign_members(campaign):
            yield f"campaigns/{campaign.slug}/{name}", chunks
    for image in Image.objects.filter(item_pictures__item__campaign__in=study.campaigns).distinct().iterator():
        yield f"pictures/{image.sha256}.{image.extension}", [read_file(image.path("display"))]
    credits = (
        Entry.objects.filter(image__item_pictures__item__campaign__in=study.campaigns).distinct().order_by("image")
    )
    yield "pictures/credits.txt", (f"{e.image_id}: {e.credit}\n" for e in credits.iterator() if e.credit)
    for name in file_names(study):
        yield f"results/{name}", [get_file(study, name)]


def _campaign_members(campaign: Campaign) -> Iterator[Member]:
    for name in export_names(campaign):
        yield name, file_lines(campaign, name)
    if campaign.imported:
        return
    yield "guidelines.md", [campaign.guidelines]
    for consent in campaign.consents.all():
        yield f"consent-{consent.version}.md", [consent.text]
    items = campaign.items.select_related("passage").prefetch_related("item_pictures__image").order_by("position")
    for item in items.iterator(chunk_size=200):
        yield f"shown/item-{item.position}.html", [_shown(campaign, item)]


def _shown(campaign: Campaign, item: Item) -> str:
    item_pictures = sorted(item.item_pictures.all(), key=lambda item_picture: item_picture.position)
    pages = {
        system: [
            (subsection, [e for e in item_pictures if (e.system, e.subsection) == (system, subsection["key"])])
            for subsection in item.passage.subsections
        ]
        for system in campaign.system_names
    }
    context = {"campaign": campaign, "passage": item.passage, "pages": pages.items(), "item_pictures": item_pictures}
    return render_to_string("annotation/results/archive_item.html", context)

"""Finding in the bank the pictures that have come back in one of our exports."""

import hashlib
from dataclasses import dataclass, replace

from django.db.models import Q

from enrich_site.errors import InputError
from retrieval.bank.editing import remove_entries
from retrieval.bank.store import NewPicture, store_pictures
from retrieval.books.credit_lines import short_credit, without_crop_note
from retrieval.books.own_export.crop_marks import read_mark
from retrieval.books.own_export.marks import BESIDE, OUR_FILE
from retrieval.licences import parse_licence
from retrieval.models.books import Book
from retrieval.models.images import Entry, Image
from retrieval.readers.structure import Block, Manuscript
from retrieval.text.plain import one_line


@dataclass(frozen=True)
class ReturnedPicture:
    entry: Entry | None  # none if the file cannot be read, and the bank does not have it
    blocks_before: int
    label: str
    caption: str
    alt: str
    stays_in_text: bool  # The author has worked it in so that it cannot be taken out.
    is_beside: bool  # It stood beside the last block before it, so it may as well be meant to precede that.
    crop: list[float]  # the edges of the part of `entry` that it shows; empty for all of it


def store_returned(manuscript: Manuscript, book: Book) -> list[ReturnedPicture]:
    """The manuscript's returned pictures. One that the bank lacks joins the book's collection, with its credit."""
    pictures = []
    for blocks_before, figure in manuscript.returned:
        entry, crop = _entry_and_crop(figure, manuscript, book)
        picture = ReturnedPicture(
            entry=entry,
            blocks_before=blocks_before,
            label=figure.number,
            caption=one_line(figure.html),
            alt=figure.alt,
            stays_in_text=figure.incidental,
            is_beside=figure.key == BESIDE,
            crop=crop,
        )
        pictures.append(picture)
    return pictures


def _entry_and_crop(figure: Block, manuscript: Manuscript, book: Book) -> tuple[Entry | None, list[float]]:
    """A picture that we cropped is the whole one again, if the bank has that."""
    try:
        data = manuscript.read_picture(figure.picture)
    except InputError:
        data = b""
    mark = read_mark(data)
    if mark:
        uncropped = replace(figure, author=without_crop_note(figure.author))
        whole = _best_entry(Image.objects.filter(pk=mark.sha256).first(), uncropped)
        if whole:
            return whole, mark.edges
    return _entry_for(figure, data, book), []


def _entry_for(figure: Block, data: bytes, book: Book) -> Entry | None:
    same = Q(pk=hashlib.sha256(data).hexdigest())
    named = OUR_FILE.search(figure.picture)
    if named and not data:
        same = Q(pk__startswith=named[1])
        figure = replace(figure, author=without_crop_note(figure.author))
    known = _best_entry(Image.objects.filter(same).first(), figure)
    if known or not data:
        return known

    # An export may encode a picture anew, and so may the author's program. Storing it finds its near-duplicates.
    picture = NewPicture(
        figure.picture, data, one_line(figure.html), figure.alt, figure.author, figure.licence, figure.source
    )
    entry_id = store_pictures(book.collection, [picture]).entry_ids[0]
    if entry_id is None:
        return None
    stored = Entry.objects.select_related("image").get(pk=entry_id)
    best = _best_entry(stored.image, figure) or stored
    if best != stored:
        remove_entries(Entry.objects.filter(pk=stored.pk, figures=None))
    return best


def _best_entry(image: Image | None, figure: Block) -> Entry | None:
    """The oldest entry of the picture, at any size, that has the printed credit or was corrected by a person."""
    if image is None:
        return None
    printed = Entry(author=figure.author, licence=figure.licence, source=figure.source)
    entries = list(Entry.objects.filter(image__group=image.group).select_related("image").order_by("pk"))
    for entry in entries:
        if " ".join(entry.credit.split()) == printed.credit:
            return entry
    for entry in entries:  # The author may have deleted the list of credits, which alone has web addresses.
        if " ".join(short_credit(entry).split()) == printed.credit:
            return entry
    for entry in entries:
        knows_better = entry.edited or (entry.terms.known and not parse_licence(figure.licence).known)
        if entry.image == image and knows_better:
            return entry
    return None

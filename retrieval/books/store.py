"""The one function that stores a book, whichever reader it came from."""

import hashlib
import json
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.text import slugify

from enrich_site.ownership import note_contribution
from enrich_site.progress import SILENT, Progress
from retrieval.bank.store import NewPicture, store_pictures
from retrieval.books import outline
from retrieval.books.own_export.pictures import store_returned
from retrieval.books.removal import contribution_key, discard_revision
from retrieval.books.rows import BookRows
from retrieval.books.signals import book_imported
from retrieval.books.subjects import subject_of
from retrieval.books.terms import find_concepts
from retrieval.models.books import Book, Figure, FullText, Subsection
from retrieval.models.images import Collection
from retrieval.readers.structure import Block, Levels, Manuscript, check_slug
from retrieval.text.languages import evenly_sampled, true_language
from retrieval.text.plain import one_line

ABANDONED_AFTER = timedelta(hours=6)


@dataclass
class StoredBook:
    book: Book
    changed: bool  # False if the current revision had the same content already


def slug_for(manuscript: Manuscript, wanted: str = "") -> str:
    """The book's short name: the wanted one, or one made from what the manuscript calls itself."""
    if wanted:
        return check_slug(wanted)
    name = manuscript.slug or manuscript.title
    slug = slugify(name)[:70].strip("-")
    loses_letters = any(letter.isalpha() and not slugify(letter) for letter in name)
    if slug in ("", "import") or loses_letters:
        # Titles in other scripts would all come out alike.
        digest = hashlib.sha256(name.encode()).hexdigest()[:6]
        return f"{slug or 'book'}-{digest}"
    return slug


def likely_levels(manuscript: Manuscript, slug: str) -> Levels:
    """What a person chose for the previous revision, if that still fits; otherwise our guess."""
    chosen = Book.objects.filter(slug=slug, current=True).values_list("levels", flat=True).first()
    present = {block.level for block in manuscript.blocks if block.teaching}
    if chosen and all(level == 0 or level in present for level in chosen):
        return Levels(*chosen)
    return outline.guess_levels(manuscript.blocks)


def store_book(
    manuscript: Manuscript,
    slug: str = "",
    levels: Levels | None = None,
    progress: Progress = SILENT,
    user_id: int | None = None,
) -> StoredBook:
    """Make the manuscript the book's current revision, unless it is that already."""
    stored = _store_revision(manuscript, slug, levels, progress, user_id)
    returned = store_returned(manuscript, stored.book)
    book_imported.send(Book, book=stored.book, returned=returned, user_id=user_id)
    return stored


def _store_revision(
    manuscript: Manuscript, slug: str, levels: Levels | None, progress: Progress, user_id: int | None
) -> StoredBook:
    """Rows are written in many short transactions, under a revision that nobody sees until the last."""
    slug = slug_for(manuscript, slug)
    levels = manuscript.levels or levels or likely_levels(manuscript, slug)
    language = _language(manuscript)
    sections = outline.cut(replace(manuscript, language=language), levels.check(), progress)
    _discard_abandoned_revisions()
    book = _begin(manuscript, slug, language)
    if not manuscript.levels and levels != outline.guess_levels(manuscript.blocks):
        book.levels = list(levels)
    entries_before = book.collection.entries.aggregate(last=Max("pk", default=0))["last"]
    try:
        entry_ids, skipped = _store_figures(manuscript, book.collection, progress)
        blocks = [block.as_json() for block in manuscript.blocks]
        book.digest = _digest(manuscript, levels, blocks)
        book.original = _store_original(manuscript)
        previous = Book.objects.filter(slug=slug, current=True).first()
        book.subject = book.subject or (previous.subject if previous else "") or subject_of(book.title)
        progress.start("Finding concepts")
        find_concepts(sections, language)
        # A file that differs only in its looks is a new revision too, because export returns that file.
        if previous and previous.digest == book.digest and previous.original == book.original:
            gold = Figure.objects.filter(subsection__section__book=previous).count()
            book.report = _picture_notes(manuscript.blocks, gold) + skipped + manuscript.notes
            _refresh_concepts(previous, sections)
            return StoredBook(_keep_previous(previous, book), changed=False)

        rows = BookRows(book, entry_ids, _corrected_concepts(previous))
        for section in sections:
            rows.add_section(section)
        rows.save(progress)
        FullText.objects.create(book=book, blocks=blocks)
        book.report = _picture_notes(manuscript.blocks, gold=len(rows.figures)) + skipped + manuscript.notes
        _publish(book, user_id)
    except BaseException:
        if book.pk:
            discard_revision(book, entries_after=entries_before)
        raise
    return StoredBook(book, changed=True)


def _language(manuscript: Manuscript) -> str:
    prose = [block for block in manuscript.blocks if block.teaching and block.kind not in ("code", "figure")]
    return true_language(manuscript.language, [one_line(block.html) for block in evenly_sampled(prose)])


def _discard_abandoned_revisions() -> None:
    for abandoned in Book.objects.filter(revision=None, created__lt=timezone.now() - ABANDONED_AFTER):
        discard_revision(abandoned)


def _digest(manuscript: Manuscript, levels: Levels, blocks: list[dict[str, Any]]) -> str:
    """A hash of everything that makes a new revision when it changes."""
    stated_language = manuscript.language or "en"
    about = [manuscript.title, manuscript.authors, manuscript.licence, stated_language, manuscript.format]
    return hashlib.sha256(json.dumps([about, levels, blocks]).encode()).hexdigest()


def _keep_previous(previous: Book, new: Book) -> Book:
    """Drop the new revision, but keep its report and what it says about the book."""
    Book.objects.filter(pk=previous.pk).update(
        report=new.report,
        encoding=new.encoding,
        subject=new.subject,
        source_url=new.source_url or previous.source_url,
    )
    new.delete()
    return Book.objects.get(pk=previous.pk)


def _refresh_concepts(book: Book, sections: list[outline.OutlineSection]) -> None:
    """An older version of Enrich may have found others in the same text. An editor's stay."""
    found = {}
    for section in sections:
        for part in section.subsections:
            found[part.key] = part.concepts
    uncorrected = Subsection.objects.filter(section__book=book, concepts_corrected=False)
    for pk, key, stored in list(uncorrected.values_list("pk", "key", "concepts")):
        if found.get(key, stored) != stored:
            uncorrected.filter(pk=pk).update(concepts=found[key])


def _corrected_concepts(previous: Book | None) -> dict[str, list[str]]:
    """An editor's concepts by subsection key, which carry over to the next revision."""
    if previous is None:
        return {}
    corrected = Subsection.objects.filter(section__book=previous, concepts_corrected=True)
    return dict(corrected.values_list("key", "concepts"))


def _collection_for(manuscript: Manuscript, slug: str) -> Collection:
    """The collection that all revisions of the book share, made if there is none."""
    existing = Collection.objects.filter(books__slug=slug).first()
    if existing:
        return existing
    free_slug = slug
    number = 1
    while Collection.objects.filter(slug=free_slug).exists():
        number += 1
        free_slug = f"{slug}-{number}"
    return Collection.objects.create(name=manuscript.title[:300], slug=free_slug, kind=Collection.Kind.BOOK)


@transaction.atomic
def _begin(manuscript: Manuscript, slug: str, language: str) -> Book:
    """A revision without a number, which no page shows."""
    collection = _collection_for(manuscript, slug)
    return Book.objects.create(
        slug=slug,
        title=manuscript.title,
        subject=manuscript.subject,
        authors=manuscript.authors,
        licence=manuscript.licence,
        source_url=manuscript.source_url,
        language=language,
        format=manuscript.format,
        encoding=manuscript.encoding,
        collection=collection,
    )


def _store_figures(
    manuscript: Manuscript, collection: Collection, progress: Progress
) -> tuple[dict[str, int | None], list[str]]:
    """Put the pictures in the bank. Return each one's entry id by name, and a note on each that was skipped."""
    figures = [block for block in manuscript.blocks if block.kind == "figure"]
    # A picture shown twice is described by its first place in the teaching text.
    first_places: dict[str, Block] = {}
    for block in sorted(figures, key=lambda block: not block.teaching):
        first_places.setdefault(block.picture, block)
    names = sorted(first_places)
    pictures = [_new_picture(manuscript, first_places[name]) for name in names]
    report = store_pictures(collection, pictures, progress)
    hashes = dict(zip(names, report.hashes, strict=True))
    for block in figures:
        block.sha256 = hashes[block.picture] or ""
    notes = [f"Skipped {name[:200]}: {reason.removeprefix(f'{name}: ')}" for name, reason in report.skipped]
    return dict(zip(names, report.entry_ids, strict=True)), notes


def _new_picture(manuscript: Manuscript, figure: Block) -> NewPicture:
    return NewPicture(
        name=figure.picture,
        data=partial(manuscript.read_picture, figure.picture),
        caption=one_line(figure.html),
        alt=figure.alt,
        author=figure.author,
        licence=figure.licence,
        source=figure.source,
    )


def _store_original(manuscript: Manuscript) -> str:
    if not manuscript.original:
        return ""
    name = f"books/{hashlib.sha256(manuscript.original).hexdigest()}"
    default_storage.save(name, ContentFile(manuscript.original))
    return name


def _picture_notes(blocks: list[Block], gold: int) -> list[str]:
    """What became of every picture in the source."""
    pictures = [block for block in blocks if block.kind == "figure"]
    figures = [block for block in pictures if not block.incidental]
    skipped = sum(not block.sha256 for block in figures)
    notes = []
    if len(figures) > gold:
        notes.append(
            f"Figures in the source: {len(figures)}. Stored as Gold: {gold}. Stored, but in exercises or other "
            f"matter that is not teaching text: {len(figures) - gold - skipped}. Skipped: {skipped}."
        )
    if len(pictures) > len(figures):
        notes.append(f"Pictures outside any figure, which are not Gold: {len(pictures) - len(figures)}.")
    return notes


@transaction.atomic
def _publish(book: Book, user_id: int | None) -> None:
    # Locking the collection makes two imports of one book take turns.
    Collection.objects.select_for_update().get(pk=book.collection_id)
    revisions = Book.objects.filter(slug=book.slug)
    note_contribution(contribution_key(book), user_id, existed=revisions.filter(current=True).exists())
    revisions.update(current=False)
    book.revision = revisions.aggregate(last=Max("revision", default=0))["last"] + 1
    book.current = True
    book.save()

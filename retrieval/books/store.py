"""The one function that stores a book, whichever reader it came from."""

import hashlib
import json
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import TypeVar

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max, Model
from django.utils import timezone
from django.utils.text import slugify

from enrich_site.batches import batches
from enrich_site.ownership import note_contribution
from enrich_site.progress import SILENT, Progress
from retrieval.bank.store import NewPicture, store_pictures
from retrieval.books import outline
from retrieval.books.removal import contribution_key, discard_revision, forget_original
from retrieval.books.subjects import subject_of
from retrieval.books.terms import find_concepts
from retrieval.models.books import Book, Citation, Figure, FullText, Paragraph, Section, Subsection
from retrieval.models.images import Collection
from retrieval.readers.structure import Block, Levels, Manuscript, check_slug
from retrieval.text.plain import one_line

ROWS_PER_WRITE = 500
ABANDONED_AFTER = timedelta(hours=6)

Row = TypeVar("Row", bound=Model)


@dataclass
class StoredBook:
    book: Book
    changed: bool


def slug_for(manuscript: Manuscript, wanted: str = "") -> str:
    if wanted:
        return check_slug(wanted)
    named = manuscript.slug or manuscript.title
    slug = slugify(named)[:70].strip("-")
    if slug in ("", "import") or any(letter.isalpha() and not slugify(letter) for letter in named):
        # Titles in other scripts would all come out alike.
        slug = f"{slug or 'book'}-{hashlib.sha256(named.encode()).hexdigest()[:6]}"
    return slug


def likely_levels(manuscript: Manuscript, slug: str) -> Levels:
    """What a person chose for the previous revision, if that still fits; otherwise our guess."""
    chosen = Book.objects.filter(slug=slug, current=True).values_list("levels", flat=True).first()
    fits = chosen and set(chosen) <= {0, *(block.level for block in manuscript.blocks if block.teaching)}
    return Levels(*chosen) if chosen and fits else outline.guess_levels(manuscript.blocks)


def store_book(
    manuscript: Manuscript,
    slug: str = "",
    levels: Levels | None = None,
    progress: Progress = SILENT,
    user_id: int | None = None,
) -> StoredBook:
    """Make the manuscript the book's current revision, unless it is that already.

    Rows are written in many short transactions, under a revision that nobody sees until the last.
    """
    slug = slug_for(manuscript, slug)
    levels = manuscript.levels or levels or likely_levels(manuscript, slug)
    sections = outline.cut(manuscript, levels.check(), progress)
    for abandoned in Book.objects.filter(revision=None, created__lt=timezone.now() - ABANDONED_AFTER):
        discard_revision(abandoned)
    book = _begin(manuscript, slug)
    if not manuscript.levels and levels != outline.guess_levels(manuscript.blocks):
        book.levels = list(levels)
    entries_before = book.collection.entries.aggregate(last=Max("pk", default=0))["last"]
    try:
        entries, skipped = _store_figures(manuscript, book.collection, progress)
        flow = [block.as_json() for block in manuscript.blocks]
        described = [book.title, book.authors, book.licence, book.language, book.format]
        book.digest = hashlib.sha256(json.dumps([described, levels, flow]).encode()).hexdigest()
        book.original = _store_original(manuscript)
        previous = Book.objects.filter(slug=slug, current=True).first()
        book.subject = book.subject or (previous.subject if previous else "") or subject_of(book.title)
        if previous and previous.digest == book.digest:
            # The author's styles or comments may have changed, and export returns the newest file.
            Book.objects.filter(pk=previous.pk).update(
                original=book.original, encoding=book.encoding, subject=book.subject
            )
            book.delete()
            forget_original(previous.original)
            return StoredBook(Book.objects.get(pk=previous.pk), changed=False)
        progress.start("Finding concepts")
        find_concepts(sections)
        gold = _write_rows(book, sections, entries, previous, progress)
        FullText.objects.create(book=book, blocks=flow)
        book.report = _account(manuscript.blocks, gold) + skipped + manuscript.notes
        _publish(book, user_id)
    except BaseException:
        if book.pk:
            discard_revision(book, entries_after=entries_before)
        raise
    return StoredBook(book, changed=True)


@transaction.atomic
def _begin(manuscript: Manuscript, slug: str) -> Book:
    collection = Collection.objects.filter(books__slug=slug).first()
    if collection is None:
        taken = set(Collection.objects.filter(slug__startswith=slug).values_list("slug", flat=True))
        free = next(name for name in (slug, *(f"{slug}-{n}" for n in range(2, len(taken) + 3))) if name not in taken)
        collection = Collection.objects.create(name=manuscript.title[:300], slug=free, kind=Collection.Kind.BOOK)
    return Book.objects.create(
        slug=slug,
        title=manuscript.title,
        subject=manuscript.subject,
        authors=manuscript.authors,
        licence=manuscript.licence,
        language=manuscript.language or "en",
        format=manuscript.format,
        encoding=manuscript.encoding,
        collection=collection,
    )


def _store_figures(
    manuscript: Manuscript, collection: Collection, progress: Progress
) -> tuple[dict[str, int | None], list[str]]:
    """Each picture's entry by name, and a note on each that was skipped."""
    figures = [block for block in manuscript.blocks if block.kind == "figure"]
    # A picture shown twice is described by its first place in the teaching text.
    first = {block.picture: block for block in sorted(figures, key=lambda block: not block.teaching)[::-1]}
    pictures = [
        NewPicture(name, partial(manuscript.read_picture, name), one_line(b.html), b.alt, b.author, b.licence, b.source)
        for name, b in sorted(first.items())
    ]
    report = store_pictures(collection, pictures, progress)
    hashes = dict(zip(sorted(first), report.hashes, strict=True))
    for block in figures:
        block.sha256 = hashes[block.picture] or ""
    notes = [f"Skipped {name[:200]}: {reason.removeprefix(f'{name}: ')}" for name, reason in report.skipped]
    return dict(zip(sorted(first), report.entry_ids, strict=True)), notes


def _store_original(manuscript: Manuscript) -> str:
    if not manuscript.original:
        return ""
    name = f"books/{hashlib.sha256(manuscript.original).hexdigest()}"
    default_storage.save(name, ContentFile(manuscript.original))
    return name


def _write_rows(
    book: Book,
    sections: list[outline.OutlineSection],
    entries: dict[str, int | None],
    previous: Book | None,
    progress: Progress,
) -> int:
    """Returns how many figures are Gold. An editor's concepts carry over from the previous revision."""
    earlier = Subsection.objects.filter(section__book=previous, concepts_corrected=True)
    corrected = dict(earlier.values_list("key", "concepts")) if previous else {}
    rows: dict[type[Model], list[Model]] = {kind: [] for kind in (Section, Subsection, Paragraph, Figure, Citation)}

    def add(row: Row) -> Row:
        rows[type(row)].append(row)
        return row

    by_key: dict[str, list[Figure]] = {}
    citing = []
    for position, cut in enumerate(sections):
        section = add(
            Section(book=book, key=cut.key, number=cut.number, chapter=cut.chapter, title=cut.title, position=position)
        )
        for position, part in enumerate(cut.subsections):
            subsection = add(Subsection(section=section, key=part.key, title=part.title, position=position))
            subsection.concepts = corrected.get(part.key, part.concepts)
            subsection.concepts_corrected = part.key in corrected
            for position, each in enumerate(part.paragraphs):
                paragraph = Paragraph(subsection=subsection, position=position, kind=each.kind, block=each.block)
                paragraph.html, paragraph.text, paragraph.sentences = each.html, each.text, each.sentences
                citing.append((add(paragraph), each.citations))
            for place, block in part.figures:
                if entry := entries[block.picture]:
                    figure = Figure(subsection=subsection, entry_id=entry, place=place, label=block.number)
                    figure.caption = one_line(block.html)
                    by_key.setdefault(block.key, []).append(add(figure))
    for paragraph, citations in citing:
        for sentence, key, bracketed in citations:
            for figure in by_key.get(key, ()):
                add(Citation(paragraph=paragraph, sentence=sentence, figure=figure, bracketed=bracketed))
    progress.start("Storing text", sum(map(len, rows.values())))
    for kind, objects in rows.items():
        for batch in batches(objects, ROWS_PER_WRITE):
            progress.advance(len(kind._default_manager.bulk_create(batch)))
    return len(rows[Figure])


def _account(blocks: list[Block], gold: int) -> list[str]:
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

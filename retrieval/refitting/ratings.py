"""Storing a campaign's ratings where a refit can read them, and recognising the text that they are about."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from enrich_site.models import User
from retrieval.models.books import Section, Subsection
from retrieval.models.refits import RatedPicture, RatingSet, Refit, mark_of

ROWS_PER_WRITE = 2000


@transaction.atomic
def save_ratings(key: str, name: str, readers: Iterable[User], pictures: Sequence[RatedPicture]) -> RatingSet:
    """Replace the set with this key. Only `readers` may use it."""
    rating_set, _ = RatingSet.objects.update_or_create(key=key, defaults={"name": name})
    rating_set.readers.set(readers)
    rating_set.pictures.all().delete()
    for picture in pictures:
        picture.rating_set = rating_set
    RatedPicture.objects.bulk_create(pictures, batch_size=ROWS_PER_WRITE)
    return rating_set


def text_mark(subsection: Subsection) -> str:
    """As in `RatedPicture.text`. It is the same in a copy of the book under another name."""
    html = "".join(paragraph.blind_html for paragraph in subsection.paragraphs.all())
    return mark_of(subsection.title, html)


def section_mark(section: Section) -> str:
    """It is the same in a revision that rewords the section."""
    return mark_of(section.book.slug, section.key)


def has_learned_from(ranker: Refit, sections: Iterable[Section]) -> bool:
    """Whether the ranker has learned from ratings of any of these sections."""
    for section in sections:
        marks = [section_mark(section), *map(text_mark, section.subsections.all())]
        if ranker.has_learned(marks):
            return True
    return False

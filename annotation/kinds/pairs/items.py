"""From books, a screening or a table to pairs of a paragraph and a picture."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from django.db.models import QuerySet

from annotation.campaigns.pairs_file import read_pairs
from annotation.campaigns.queries import campaigns_of, get_campaign
from annotation.kinds.sections import choose_sections
from annotation.models.answers import Answer
from annotation.models.campaigns import Campaign
from annotation.tasks.design import Design, Pairing
from annotation.tasks.items import MAX_ITEMS, NewItem, NewItemPicture, NewPassage, copies_of
from annotation.tasks.questions import MATCH
from annotation.tasks.spans import words
from assignment.runs.picture_names import find_pictures, only_picture
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.progress import Progress
from retrieval.books.queries import get_book
from retrieval.models.books import Citation, Figure, Paragraph, Section
from retrieval.pixels.files import read_file
from retrieval.text.plain import split_sentences

FEWEST_WORDS = 3
MAX_PARAGRAPH = 20_000  # characters


def pairs_of_source(design: Design, seed: int, progress: Progress) -> list[NewItem]:
    """All the pairs of the design's one source. Raises `InputError` if there are none, or too many."""
    if design.books:
        pairs = _pairs_of_sections(chosen_sections(design, seed), design.pairing, progress)
    elif design.screening:
        pairs = _pairs_that_passed(design.screening)
    else:
        pairs = _pairs_of_file(design.pairs_file, progress)
    if not pairs:
        raise InputError("That gives no pairs.")
    if len(pairs) > MAX_ITEMS:
        raise InputError(f"That gives more than {MAX_ITEMS:,} pairs.")
    return pairs


# From books


def sections_with_figures(slugs: list[str]) -> QuerySet[Section]:
    books = [get_book(slug) for slug in slugs]
    figures = Figure.objects.filter(entry__image__blocked=False)
    return Section.objects.filter(book__in=books, pk__in=figures.values("subsection__section"))


def usable_sections(slugs: list[str]) -> list[Section]:
    """The sections of these books that have a picture, in reading order. Raises `InputError` if none has."""
    sections = list(sections_with_figures(slugs).prefetch_related("book").order_by("book__slug", "position"))
    if not sections:
        raise InputError("These books have no pictures of their own to pair with paragraphs.")
    return sections


def chosen_sections(design: Design, seed: int) -> list[Section]:
    return choose_sections(usable_sections(design.books), design, seed)


def _pairs_of_sections(sections: list[Section], pairing: str, progress: Progress) -> list[NewItem]:
    pairs: list[NewItem] = []
    for section in progress.track(sections, "Pairing"):
        pairs.extend(_pairs_of_section(section, pairing))
        if len(pairs) > MAX_ITEMS:
            break
    return pairs


def _pairs_of_section(section: Section, pairing: str) -> Iterator[NewItem]:
    figures = Figure.objects.filter(subsection__section=section, entry__image__blocked=False)
    pictures = figures.order_by("subsection__position", "place", "pk").values_list(
        "pk", "subsection", "entry__image", "entry__name"
    )
    citations = set()
    if pairing == Pairing.CITATION:
        citations = set(Citation.objects.filter(figure__in=figures).values_list("paragraph", "figure"))

    for paragraph in _readable_paragraphs(section):
        names = {}  # by image, so that a picture which the section shows twice is paired once
        for figure_id, subsection_id, image_id, name in pictures:
            if pairing == Pairing.SUBSECTION and subsection_id != paragraph.subsection_id:
                continue
            if pairing == Pairing.CITATION and (paragraph.pk, figure_id) not in citations:
                continue
            names[image_id] = name
        passage = _passage_of(paragraph, section)
        for image_id, name in names.items():
            yield NewItem(passage, [NewItemPicture(image_id, name)])


def _readable_paragraphs(section: Section) -> list[Paragraph]:
    """Without tables and formulas, which cannot be read as plain text, and without the headings of boxes."""
    paragraphs = Paragraph.objects.filter(subsection__section=section, kind__in=["text", "list"])
    in_order = paragraphs.select_related("subsection").order_by("subsection__position", "position")
    return [paragraph for paragraph in in_order if len(words(paragraph.text[:200])) >= FEWEST_WORDS]


def _passage_of(paragraph: Paragraph, section: Section) -> NewPassage:
    return NewPassage(
        reading_order=paragraph.pk,
        key=f"{paragraph.subsection.key}#{paragraph.position}",
        title=section.title,
        book=section.book.slug,
        subject=section.book.subject,
        text=paragraph.text,
        sentences=paragraph.sentences,
        paragraph_id=paragraph.pk,
    )


# From a screening


def screenings_of(researcher: User) -> QuerySet[Campaign]:
    return campaigns_of(researcher).filter(kind="screening")


def _pairs_that_passed(slug: str) -> list[NewItem]:
    """The pairs to which any counted screener said yes."""
    screening = get_campaign(slug)
    yeses = Answer.objects.counted().filter(campaign=screening, question=MATCH, value="yes")
    pairs = copies_of(screening.items.filter(pk__in=yeses.values("item_picture__item")))
    if not pairs:
        raise InputError(f"No pair has passed “{screening.name}” yet.")
    return pairs


# From a table


def _pairs_of_file(path: str, progress: Progress) -> list[NewItem]:
    """Rows with the same paragraph share a passage, and a repeated row counts once."""
    file_name = PurePosixPath(path).name
    rows = read_pairs(read_file(path), file_name)
    pictures_by_name = find_pictures({row["image"] for row in rows} - {""})
    passages: dict[tuple[str, ...], NewPassage] = {}
    pairs = {}
    for row in progress.track(rows, "Reading pairs"):
        text = row["text"].replace("\r\n", "\n")
        try:
            _check_row(text, row["image"])
            image_id, image_name = only_picture(row["image"], pictures_by_name[row["image"]])
        except InputError as error:
            raise InputError(f"{file_name}, line {row.line}: {error}") from error

        paragraph = (row["id"], text, row["title"], row["book"], row["subject"])
        if paragraph not in passages:
            passages[paragraph] = NewPassage(
                reading_order=row.line,
                key=row["id"] or f"p{len(passages) + 1}",
                title=row["title"],
                book=row["book"],
                subject=row["subject"],
                text=text,
                sentences=split_sentences(text, "en"),
            )
        passage = passages[paragraph]
        pairs[passage, image_id] = NewItem(passage, [NewItemPicture(image_id, image_name)])
    return list(pairs.values())


def _check_row(text: str, image_name: str) -> None:
    if not text or not image_name:
        raise InputError("a pair needs both a text and an image")
    if len(text) > MAX_PARAGRAPH:
        raise InputError(f"the text is longer than {MAX_PARAGRAPH:,} characters")

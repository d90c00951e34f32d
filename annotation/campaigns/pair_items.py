"""From a book, a screening or a table to paragraph-picture pairs."""

import math
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath

from django.db.models import QuerySet

from annotation.campaigns.design import (
    MAX_ITEMS,
    TEXT_FIELDS,
    Design,
    Offer,
    Pairing,
    Picture,
    Selection,
    Text,
    choose_sections,
)
from annotation.campaigns.pairs_file import read_pairs
from annotation.campaigns.queries import get_campaign
from annotation.campaigns.sampling import stratified_sample
from annotation.models.answers import Answer
from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture, Passage
from annotation.tasks.questions import MATCH
from annotation.tasks.spans import words
from assignment.runs.uploads import find_pictures, only_picture
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.bank.files import read_file
from retrieval.books.queries import get_book
from retrieval.models.books import Citation, Figure, Paragraph, Section

FEWEST_WORDS, MAX_PARAGRAPH = 3, 20_000
NEEDS_A_BOOK = "The aligner can order and guess only pairs that come from an imported book."


def pair_offers(campaign: Campaign, design: Design, progress: Progress) -> list[Offer]:
    if design.books:
        sections = choose_sections(illustrated_sections(design.books), design, campaign.seed)
        found = (offer for each in progress.track(sections, "Pairing") for offer in _book_pairs(each, design.pairing))
        offers = list(islice(found, MAX_ITEMS + 1))
    elif design.screening:
        offers = _passed(design.screening)
    else:
        offers = _file_pairs(design.pairs_file, progress)
    if not 0 < len(offers) <= MAX_ITEMS:
        raise InputError(f"That gives more than {MAX_ITEMS:,} pairs." if offers else "That gives no pairs.")
    if design.pair_selection == Selection.LIKELIEST:
        offers = _likeliest_first(offers, progress)[: design.pair_limit or None]
    elif design.pair_selection == Selection.SAMPLE:
        offers = stratified_sample(offers, design.pair_limit, campaign.seed, lambda offer: "")
    if campaign.kind == Campaign.Kind.HIGHLIGHTING and design.pair_selection != Selection.LIKELIEST:
        # Screeners gain from reading a paragraph once; a highlighter should not meet it ten times running.
        random.Random(campaign.seed).shuffle(offers)
    if campaign.show_guess:
        _add_guesses(offers, progress)
    return offers


def illustrated_sections(books: list[str]) -> list[Section]:
    figures = Figure.objects.filter(entry__image__blocked=False)
    sections = Section.objects.filter(book__in=map(get_book, books), pk__in=figures.values("subsection__section"))
    if found := list(sections.prefetch_related("book").order_by("book__slug", "position")):
        return found
    raise InputError("These books have no pictures of their own to pair with paragraphs.")


def _book_pairs(section: Section, pairing: str) -> Iterator[Offer]:
    figures = Figure.objects.filter(subsection__section=section, entry__image__blocked=False)
    pictures = figures.order_by("subsection__position", "place", "pk").values_list(
        "pk", "subsection", "entry__image", "entry__name"
    )
    citations = Citation.objects.filter(figure__in=figures).values_list("paragraph", "figure")
    cited = set(citations) if pairing == Pairing.CITATION else set()
    # As plain text, tables and formulas cannot be read.
    paragraphs = Paragraph.objects.filter(subsection__section=section, kind__in=["text", "list"])
    for paragraph in paragraphs.select_related("subsection").order_by("subsection__position", "position"):
        if len(words(paragraph.text[:200])) < FEWEST_WORDS:  # The heading of a box, or a stray full stop.
            continue
        names = (f"{paragraph.subsection.key}#{paragraph.position}", section.title)
        book = (section.book.slug, section.book.subject)
        text = Text(paragraph.pk, *names, *book, [], paragraph.text, paragraph.sentences, paragraph.pk)
        paired = {
            image: name
            for figure, subsection, image, name in pictures
            if pairing == Pairing.SECTION
            or (pairing == Pairing.SUBSECTION and subsection == paragraph.subsection_id)
            or (paragraph.pk, figure) in cited
        }
        yield from (Offer(text, [Picture(image, name)]) for image, name in paired.items())


def _passed(slug: str) -> list[Offer]:
    """The pairs to which any counted screener said yes."""
    screening = get_campaign(slug)
    passed = (
        Answer.objects.counted().filter(campaign=screening, question=MATCH, value="yes").values("item_picture__item")
    )
    if offers := stored_offers(screening.items.filter(pk__in=passed)):
        return offers
    raise InputError(f"No pair has passed “{screening.name}” yet.")


def stored_offers(items: QuerySet[Item]) -> list[Offer]:
    passages = Passage.objects.filter(pk__in=items.values("passage")).values_list("pk", *TEXT_FIELDS)
    texts = {row[0]: Text(*row) for row in passages}
    rows = items.order_by("position").values_list("pk", "passage", "score", "guess")
    offers = {pk: Offer(texts[passage], [], score, guess) for pk, passage, score, guess in rows}
    for item, *picture in (
        ItemPicture.objects.filter(item__in=items).order_by("pk").values_list("item", *Picture._fields)
    ):
        offers[item].pictures.append(Picture(*picture))
    return list(offers.values())


def _file_pairs(path: str, progress: Progress) -> list[Offer]:
    from retrieval.books.text import split_sentences

    name = PurePosixPath(path).name
    rows = read_pairs(read_file(path), name)
    pictures = find_pictures({row["image"] for row in rows} - {""})
    texts: dict[tuple[str, ...], Text] = {}
    offers = {}
    for row in progress.track(rows, "Reading pairs"):
        wording = row["text"].replace("\r\n", "\n")
        try:
            if not wording or not row["image"]:
                raise InputError("a pair needs both a text and an image")
            if len(wording) > MAX_PARAGRAPH:
                raise InputError(f"the text is longer than {MAX_PARAGRAPH:,} characters")
            image, image_name = only_picture(row["image"], pictures[row["image"]])
        except InputError as error:
            raise InputError(f"{name}, line {row.line}: {error}") from error
        source = (row["title"], row["book"], row["subject"])
        if (text := texts.get(same := (row["id"], wording, *source))) is None:
            key = row["id"] or f"p{len(texts) + 1}"
            text = texts[same] = Text(row.line, key, *source, [], wording, split_sentences(wording, "en"), None)
        offers[text, image] = Offer(text, [Picture(image, image_name)])
    return list(offers.values())


def _likeliest_first(offers: list[Offer], progress: Progress) -> list[Offer]:
    from retrieval.alignment.screening import score_pairs

    scores = score_pairs(_sections_of(offers), progress)
    for offer in offers:
        offer.score = scores.get((offer.text.paragraph or 0, offer.pictures[0].image))
    return sorted(offers, key=lambda offer: math.inf if offer.score is None else -offer.score)


def _add_guesses(offers: list[Offer], progress: Progress) -> None:
    from retrieval.alignment.screening import guess_sentences

    guesses = guess_sentences(_sections_of(offers), progress)
    for offer in offers:
        guessed = guesses.get((offer.text.paragraph or 0, offer.pictures[0].image), [])
        offer.guess = [offer.text.sentences[index] for index in guessed]


def _sections_of(offers: list[Offer]) -> list[Section]:
    paragraphs = {offer.text.paragraph for offer in offers}
    if None in paragraphs:
        raise InputError(NEEDS_A_BOOK)
    return list(Section.objects.filter(subsections__paragraphs__in=paragraphs).distinct())

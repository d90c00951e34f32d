"""A judge's sections: the campaign's own, and further ones that are drawn as those were."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.db import transaction

from annotation.kinds.rating.items import plan_sections
from annotation.kinds.rating.runs import ChosenRuns
from annotation.kinds.sections import choose_sections
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture, Passage
from annotation.models.judges import Judge, JudgePicture, JudgeSection
from annotation.tasks.design import Design, Stratum
from annotation.tasks.items import NewItemPicture, NewPassage
from annotation.tasks.sampling import stratified_sample
from enrich_site.errors import InputError
from enrich_site.progress import Progress
from retrieval.models.books import Section
from retrieval.text.plain import plain

MOST_FURTHER = 5000

SectionCopy = tuple[JudgeSection, list[JudgePicture]]


@dataclass(frozen=True)
class Reserve:
    """The sections that the campaign's sample was drawn from and left over. `most` of them can be drawn."""

    sections: list[Section]
    most: int
    why_none: str = ""


def reserve_of(campaign: Campaign) -> Reserve:
    design = Design(**campaign.design)
    if not design.section_sample:
        why = "People’s sections were not drawn as a random sample, so there are none to add to them."
        return Reserve([], 0, why)
    try:
        runs = ChosenRuns(design.runs)
        unsampled = Design(sections=design.sections)
        population = choose_sections(runs.usable_sections(design.equal_budgets), unsampled, campaign.seed)
    except InputError as error:
        return Reserve([], 0, f"The campaign’s runs cannot be read again. {error}")

    taken = set(campaign.passages.values_list("book", "key"))
    left = [section for section in population if (section.book.slug, section.key) not in taken]
    # People's sample has equally many from each book or subject. So must this one, or the two would differ by design.
    stratum = _stratum_of(design)
    strata = {stratum(section) for section in population}
    left_in = Counter(stratum(section) for section in left)
    rated_in = Counter(stratum(section) for section in population) - left_in
    counts = [rated_in[name] for name in strata]
    if sum(counts) != len(taken) or max(counts) - min(counts) > 1:
        return Reserve([], 0, f"People’s sample does not have equally many sections from each {design.stratify_by}.")
    most = min(left_in[name] for name in strata) * len(strata)
    if not most:
        return Reserve([], 0, f"People’s sample already holds every section of one {design.stratify_by}.")
    return Reserve(left, min(most, MOST_FURTHER))


def check_further(campaign: Campaign, wanted: int) -> Reserve:
    """Raises `InputError` unless this many further sections can be drawn."""
    reserve = reserve_of(campaign)
    if wanted > reserve.most:
        raise InputError(reserve.why_none or f"At most {reserve.most:,} further sections can be drawn.")
    return reserve


def freeze_sections(judge: Judge, progress: Progress) -> None:
    """Copy the sections of a judge that is not ready, and mark it ready."""
    copies = [*_campaign_sections(judge.campaign), *_further_sections(judge, progress)]
    # Mixed, so that neither an id nor a server that changes over time sets people's sections apart.
    random.Random(judge.campaign.seed).shuffle(copies)
    judge.sections.all().delete()
    for position, (section, pictures) in enumerate(progress.track(copies, "Storing sections")):
        section.judge = judge
        section.position = position
        with transaction.atomic():
            section.save()
            for picture in pictures:
                picture.section = section
            JudgePicture.objects.bulk_create(pictures)
    Judge.objects.filter(pk=judge.pk).update(ready=True)


def _stratum_of(design: Design) -> Callable[[Section], str]:
    if design.stratify_by == Stratum.SUBJECT:
        return lambda section: section.book.subject.casefold()
    return lambda section: section.book.slug


def _campaign_sections(campaign: Campaign) -> Iterator[SectionCopy]:
    items = campaign.items.select_related("passage").prefetch_related("item_pictures").order_by("position")
    for item in items:
        section = _copy_of_passage(item.passage)
        section.item = item
        pictures = []
        for item_picture in item.item_pictures.all():
            picture = _copy_of_picture(item_picture)
            picture.item_picture = item_picture
            pictures.append(picture)
        yield section, pictures


def _further_sections(judge: Judge, progress: Progress) -> Iterator[SectionCopy]:
    if not judge.further_sections:
        return
    campaign = judge.campaign
    design = Design(**campaign.design)
    reserve = check_further(campaign, judge.further_sections)
    drawn = stratified_sample(reserve.sections, judge.further_sections, campaign.seed + 1, _stratum_of(design))
    for item in plan_sections(ChosenRuns(design.runs), drawn, design.equal_budgets, progress).items:
        yield _copy_of_passage(item.passage), [_copy_of_picture(picture) for picture in item.pictures]


def _copy_of_passage(passage: Passage | NewPassage) -> JudgeSection:
    subsections = []
    for subsection in passage.subsections:
        subsections.append({"key": subsection["key"], "title": subsection["title"], "text": plain(subsection["html"])})
    return JudgeSection(
        key=passage.key, title=passage.title, book=passage.book, subject=passage.subject, subsections=subsections
    )


def _copy_of_picture(picture: ItemPicture | NewItemPicture) -> JudgePicture:
    return JudgePicture(
        system=picture.system,
        subsection=picture.subsection,
        position=picture.position,
        image_id=str(picture.image_id),
        name=picture.name,
    )

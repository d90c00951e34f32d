"""The answers that count, of one or more campaigns, as arrays."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from django.db.models import Count

from annotation.models.answers import Answer, Page
from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture, Passage
from annotation.models.participants import Participant
from annotation.results.copies import find_copies, refuse_own_exports, share_picture_ids
from annotation.results.systems import MatchedSystems, SectionKey, match_systems
from annotation.stats.pages import Codes
from annotation.tasks.kind import kind_of

PAGE_COLUMNS = ("id", "item", "system", "section", "rater", "participant", "position", "repeated", "whole_paragraph")
ANSWER_COLUMNS = ("page", "item_picture", "label", "judgement")
NO_POSITION = 0  # of a page of the short protocol, which raters never saw as one
IMPLIED = -1  # in place of the `judgement` of an answer that nobody gave
UNNUMBERED = 0  # the `judgement` of an answer that is one by itself, in the paper's protocol

Columns = dict[str, Codes]  # arrays of one length, by name
AnswerLabel = tuple[str, str]  # a question's key, and the value given


class RatedSection(NamedTuple):
    book: str
    key: str
    subject: str


class RaterSummary(NamedTuple):
    """What results need to know of a `Participant`."""

    pseudonym: str
    group: str
    flags: list[str]
    campaign: int
    route: str  # how they came: a value of `Campaign.Recruitment`, or "import"

    @property
    def flagged(self) -> bool:
        return bool(self.flags)


@dataclass(frozen=True)
class Ratings:
    """Columns hold indexes into these lists and into the pages, except the ids `id`, `item` and `item_picture`.

    Pooled campaigns share a `rater`, who is a person, but never a `participant`.
    """

    systems: list[str]
    methods: list[str]  # of the systems
    own_systems: dict[str, str]  # from the first campaign's names to those here
    sections: list[RatedSection]
    section_of: dict[int, int]  # by an item's id
    participants: list[RaterSummary]
    labels: list[AnswerLabel]
    pages: Columns  # the `PAGE_COLUMNS`
    # The `ANSWER_COLUMNS`, and `is_real`, which marks one row for each real judgement and no implied row.
    answers: Columns  # `item_picture` is 0 in an answer about the whole page
    pictures: dict[tuple[int, int], int]  # how many a (section, system) shows, if it took part
    copied: set[int]  # ids of the pages that count here, and that another pooled import holds too


class _PageRow(NamedTuple):
    id: int
    item: int
    campaign: int
    system: str
    participant: int
    position: int
    protocol: str
    repeated: bool
    whole_paragraph: bool


@dataclass(frozen=True)
class _Sections:
    listed: list[RatedSection]
    code_of_item: dict[int, int]
    items_of_campaign: dict[int, list[int]]
    keys_of_campaign: dict[int, set[SectionKey]]


@dataclass(frozen=True)
class _Raters:
    """Both codes are indexes into `listed`, by a participant's id. A person's is that of their first participant."""

    listed: list[RaterSummary]
    person_code: dict[int, int]
    participant_code: dict[int, int]


def load_ratings(campaigns: Sequence[Campaign], questions: Sequence[str], subjects: Mapping[str, str]) -> Ratings:
    """Read the answers to these questions. `subjects`, by book, serve sections that were frozen without one."""
    refuse_own_exports(campaigns)
    # Answers first, then their pages, then the pages' owners: whatever is submitted meanwhile is left out whole.
    answers, labels = _read_answers(campaigns, questions)
    page_rows = _read_counted_pages(campaigns)

    imports = [campaign for campaign in campaigns if campaign.imported]
    copied: set[int] = set()
    if len(imports) > 1:
        answers["item_picture"] = share_picture_ids(imports, answers["item_picture"])
        dropped, copied = find_copies(imports, answers)
        page_rows = [page for page in page_rows if page.id not in dropped]

    sections = _read_sections(campaigns, subjects)
    systems = match_systems(campaigns, sections.keys_of_campaign)
    raters = _read_raters(campaigns)
    pages = _columns(PAGE_COLUMNS, _coded_pages(page_rows, systems, sections, raters))

    first = campaigns[0]
    return Ratings(
        systems=systems.names,
        methods=systems.methods,
        own_systems={name: systems.names[systems.codes[first.pk, name]] for name in first.system_names},
        sections=sections.listed,
        section_of=sections.code_of_item,
        participants=raters.listed,
        labels=labels,
        pages=pages,
        answers=_answers_on(pages, answers),
        pictures=_count_pictures(campaigns, systems, sections),
        copied=copied,
    )


def _read_answers(campaigns: Sequence[Campaign], questions: Sequence[str]) -> tuple[Columns, list[AnswerLabel]]:
    """The answers, whose `page` is still an id, and the labels to which their `label` points."""
    answers = Answer.objects.filter(campaign__in=campaigns, question__in=questions).order_by("campaign", "pk")
    rows = answers.values_list("page", "item_picture", "question", "value", "basis", "judgement")
    label_codes: dict[AnswerLabel, int] = {}
    implied = Answer.Basis.IMPLIED.value

    def coded_rows() -> Iterator[tuple[int, ...]]:
        for page, item_picture, question, value, basis, judgement in rows.iterator():
            label = label_codes.setdefault((question, value), len(label_codes))
            number = IMPLIED if basis == implied else judgement or UNNUMBERED
            yield page, item_picture or 0, label, number

    columns = _columns(ANSWER_COLUMNS, coded_rows())
    return columns, list(label_codes)


def _read_counted_pages(campaigns: Sequence[Campaign]) -> list[_PageRow]:
    pages = Page.objects.filter(campaign__in=campaigns, task__holds_place=True).order_by("pk")
    rows = pages.values_list(
        "pk",
        "task__item",
        "campaign",
        "system",
        "task__participant",
        "position",
        "campaign__protocol",
        "repeated",
        "whole_paragraph",
    )
    return [_PageRow(*row) for row in rows]


def _read_sections(campaigns: Sequence[Campaign], subjects: Mapping[str, str]) -> _Sections:
    # A rated section stays one if its subject was renamed. In files of pairs, keys need not be unique.
    keys_are_unique = kind_of(campaigns[0]).compares_systems
    first_with_key: dict[SectionKey, RatedSection] = {}
    codes: dict[RatedSection, int] = {}
    code_of_item = {}
    items_of_campaign = defaultdict(list)
    keys_of_campaign = defaultdict(set)

    items = Item.objects.filter(campaign__in=campaigns).order_by("campaign", "position")
    rows = items.values_list("pk", "campaign", "passage__book", "passage__key", "passage__subject")
    own_keys = _keys_of_exported_sections(campaigns)
    for item, campaign, book, stored_key, subject in rows:
        key = own_keys.get(stored_key, stored_key)
        section = RatedSection(book, key, subject or subjects.get(book, ""))
        if keys_are_unique:
            section = first_with_key.setdefault((book, key), section)
        code_of_item[item] = codes.setdefault(section, len(codes))
        items_of_campaign[campaign].append(item)
        keys_of_campaign[campaign].add((book, key))
    return _Sections(list(codes), code_of_item, items_of_campaign, keys_of_campaign)


def _keys_of_exported_sections(campaigns: Sequence[Campaign]) -> dict[str, str]:
    """From an import's key of a section, subject/book/id, to the id by which a campaign made here knows it."""
    passages = Passage.objects.filter(campaign__in=campaigns)
    imported = list(passages.filter(campaign__imported=True).values_list("key", "subject", "book"))
    if not imported:
        return {}
    made_here = set(passages.filter(campaign__imported=False).values_list("book", "key"))
    own_keys = {}
    for key, subject, book in imported:
        own_key = key.removeprefix(f"{subject}/{book}/")
        if (book, own_key) in made_here:
            own_keys[key] = own_key
    return own_keys


def _read_raters(campaigns: Sequence[Campaign]) -> _Raters:
    imported = {campaign.pk for campaign in campaigns if campaign.imported}
    participants = Participant.objects.filter(campaign__in=campaigns).order_by("pk")
    rows = participants.values_list("pk", "pseudonym", "external_id", "session_id", "group", "flags", "campaign")
    raters = _Raters(listed=[], person_code={}, participant_code={})
    first_code: dict[str, int] = {}
    for pk, pseudonym, external_id, session_id, group, flags, campaign in rows:
        code = len(raters.listed)
        route = "import" if campaign in imported else _route(external_id, session_id)
        raters.listed.append(RaterSummary(pseudonym, group, flags, campaign, route))
        raters.person_code[pk] = first_code.setdefault(person_key(external_id, pseudonym), code)
        raters.participant_code[pk] = code
    return raters


def person_key(external_id: str, pseudonym: str) -> str:
    """What is equal for one person in several campaigns."""
    return external_id.casefold() or pseudonym


def _route(external_id: str, session_id: str) -> str:
    """Any campaign can invite people, so its own way of recruiting does not say how someone came."""
    if session_id:
        return Campaign.Recruitment.PROLIFIC.value
    if external_id:
        return Campaign.Recruitment.INVITATION.value
    return Campaign.Recruitment.LINK.value


def _coded_pages(
    pages: list[_PageRow], systems: MatchedSystems, sections: _Sections, raters: _Raters
) -> Iterator[tuple[int, ...]]:
    """A row of `PAGE_COLUMNS` for each page."""
    for page in pages:
        yield (
            page.id,
            page.item,
            systems.codes[page.campaign, page.system],
            sections.code_of_item[page.item],
            raters.person_code[page.participant],
            raters.participant_code[page.participant],
            NO_POSITION if page.protocol == Campaign.Protocol.SHORT else page.position,
            page.repeated,
            page.whole_paragraph,
        )


def _answers_on(pages: Columns, answers: Columns) -> Columns:
    """The answers on these pages, with `page` turned from an id into an index."""
    is_counted = np.isin(answers["page"], pages["id"])
    counted = {name: column[is_counted] for name, column in answers.items()}
    counted["page"] = np.searchsorted(pages["id"], counted["page"])
    counted["is_real"] = _real_judgements(pages, counted)
    return counted


def _real_judgements(pages: Columns, answers: Columns) -> Codes:
    """1 on one row of each judgement. It is the same row for every rater, so that their answers meet there."""
    is_real = (answers["judgement"] == UNNUMBERED).astype(np.intp)
    rows = np.flatnonzero(answers["judgement"] > UNNUMBERED)
    rows = rows[np.lexsort((answers["item_picture"][rows], pages["system"][answers["page"][rows]]))]
    page = answers["page"][rows]
    task = [pages["participant"][page], pages["item"][page]]
    # One tap answers both questions of redundancy, which the label tells apart.
    keys = np.column_stack([*task, answers["judgement"][rows], answers["label"][rows]])
    first_rows = np.unique(keys, axis=0, return_index=True)[1]
    is_real[rows[first_rows]] = 1
    return is_real


def _count_pictures(
    campaigns: Sequence[Campaign], systems: MatchedSystems, sections: _Sections
) -> dict[tuple[int, int], int]:
    """By the codes of a section and a system. Of campaigns that share both, the latest counts."""
    pictures = ItemPicture.objects.filter(item__campaign__in=campaigns).exclude(system="")
    rows = pictures.values_list("item", "system").annotate(Count("pk"))
    shown = {(item, system): number for item, system, number in rows}
    counts = {}
    for campaign in sorted(campaigns, key=lambda campaign: campaign.pk):
        for item in sections.items_of_campaign[campaign.pk]:
            for name in campaign.system_names:
                counts[sections.code_of_item[item], systems.codes[campaign.pk, name]] = shown.get((item, name), 0)
    return counts


def _columns(names: Sequence[str], rows: Iterable[tuple[int, ...]]) -> Columns:
    table = np.fromiter(chain.from_iterable(rows), np.intp).reshape(-1, len(names))
    return dict(zip(names, table.T.copy(), strict=True))

"""Whose each file of ratings is, and which of its pages a campaign does not have yet."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant
from annotation.results.released import PageAnswers, RatedPage, RatedPicture, RaterFile
from enrich_site.errors import InputError

MAX_PSEUDONYM = 200


class PageKey(NamedTuple):
    """Tells one rater's pages apart."""

    section: str
    system: str
    seen_before: int  # how often they had rated this system on this section


class NewPage(NamedTuple):
    rated: RatedPage
    repeated: bool


class MatchedFile(NamedTuple):
    file: RaterFile
    pseudonym: str
    new_pages: list[NewPage]


@dataclass
class _KnownRater:
    group: str = ""
    erased: bool = False  # They have no pages, and must not come back.
    pages: dict[PageKey, PageAnswers] = field(default_factory=dict)


def match_files(files: list[RaterFile], campaign: Campaign | None) -> list[MatchedFile]:
    """Compare each file with the campaign's raters and the files before it. Changed answers are an `InputError`."""
    raters = _stored_raters(campaign) if campaign else {}
    matched = []
    for file in files:
        pages = _pages_by_key(file)
        pseudonym = _pseudonym_for(file, pages, raters)
        rater = raters.setdefault(pseudonym, _KnownRater())
        rater.group = rater.group or file.group
        new_pages = [] if rater.erased else _add_pages(rater, pages, file.name, pseudonym)
        matched.append(MatchedFile(file, pseudonym, new_pages))
    return matched


def _stored_raters(campaign: Campaign) -> dict[str, _KnownRater]:
    """By pseudonym."""
    raters = {}
    for pseudonym, group, state in campaign.participants.values_list("pseudonym", "group", "state"):
        raters[pseudonym] = _KnownRater(group, erased=state == Participant.State.ERASED)

    answers_of_page: dict[int, PageAnswers] = defaultdict(dict)
    answers = campaign.answers.values_list(
        "page", "question", "value", "item_picture__subsection", "item_picture__position", "item_picture__name"
    )
    for page, question, value, subsection, position, name in answers.iterator():
        answers_of_page[page][RatedPicture(subsection, position, name), question] = value

    seen: Counter[tuple[str, str, str]] = Counter()
    pages = campaign.pages.values_list("pk", "task__participant__pseudonym", "task__item__passage__key", "system")
    for page, pseudonym, section, system in pages.order_by("position"):
        if not raters[pseudonym].erased:
            key = PageKey(section, system, seen[pseudonym, section, system])
            raters[pseudonym].pages[key] = answers_of_page[page]
            seen[pseudonym, section, system] += 1
    return raters


def _pages_by_key(file: RaterFile) -> dict[PageKey, RatedPage]:
    seen: Counter[tuple[str, str]] = Counter()
    pages = {}
    for page in file.pages:
        pages[PageKey(page.section, page.system, seen[page.section, page.system])] = page
        seen[page.section, page.system] += 1
    return pages


def _pseudonym_for(file: RaterFile, pages: dict[PageKey, RatedPage], raters: dict[str, _KnownRater]) -> str:
    """The pseudonym of the file's rater, who may be known from another folder or from none."""
    if file.rater not in raters:
        return file.rater
    with_folder = f"{file.group or 'other'}/{file.rater}"[-MAX_PSEUDONYM:]
    if with_folder in raters:
        return with_folder
    if raters[file.rater].group == file.group:
        return file.rater
    for pseudonym, rater in raters.items():
        is_namesake = pseudonym.rpartition("/")[2] == file.rater
        if is_namesake and any(rater.pages.get(key) == page.answers for key, page in pages.items()):
            return pseudonym
    # An erased rater has no pages to compare, and must not come back as a namesake.
    return with_folder if raters[file.rater].pages else file.rater


def _add_pages(rater: _KnownRater, pages: dict[PageKey, RatedPage], file_name: str, pseudonym: str) -> list[NewPage]:
    """Add to the rater's pages those that they lack, and return those."""
    new_pages = []
    for key, page in pages.items():
        if key not in rater.pages:
            rater.pages[key] = page.answers
            new_pages.append(NewPage(page, repeated=key.seen_before > 0))
        elif rater.pages[key] != page.answers:
            raise InputError(
                f"{file_name}: its answers for {page.system} on {page.section} differ from those that "
                f"{pseudonym} has here already. Rename the file if it is another rater's, or use a new campaign."
            )
    return new_pages

"""What a methods paragraph says about the raters. Every number is of those within the filters."""

from collections import Counter, defaultdict
from statistics import median

import numpy as np
from django.conf import settings
from django.utils.translation import get_language_info

from annotation.models.answers import Answer, Page
from annotation.models.participants import Participant
from annotation.results.ratings import NO_POSITION, RaterSummary, person_key
from annotation.results.study import IMAGE_TYPE, Study
from annotation.results.wording import counted, listing, sentence
from annotation.tasks.questions import SEPARATOR

ROUTES = {
    "link": "through an open link",
    "invitation": "by personal invitation",
    "prolific": "on Prolific",
    "import": "elsewhere, with their ratings imported",
}


def counted_raters(study: Study) -> list[RaterSummary]:
    """One for each person with a kept answer, as the campaign of their first such page knows them."""
    first_pages = np.unique(study.pages["rater"], return_index=True)[1]
    return [study.ratings.participants[code] for code in study.pages["participant"][first_pages]]


def describe_raters(study: Study) -> str:
    """Such as "12 raters (educators: 7, authors: 5)"."""
    raters = counted(study.size["raters"], "rater")
    groups = Counter(rater.group or "others" for rater in counted_raters(study))
    if len(groups) < 2:
        return raters
    sizes = ", ".join(f"{group}: {size}" for group, size in groups.most_common())
    return f"{raters} ({sizes})"


def about_raters(study: Study) -> list[str]:
    """Sentences, of which those with nothing to say are empty."""
    raters = counted_raters(study)
    times = [_time_on_pages(study), _time_on_short_tasks(study)]
    setting = [_routes(raters), _languages(study, raters), _pay(study, raters)]
    return [*setting, *times, _flags(study), *_not_counted(study), _screened(study)]


def _languages(study: Study, raters: list[RaterSummary]) -> str:
    """Nothing is said of English alone. The language of imported ratings is not known."""
    code_of = {campaign.pk: campaign.raters_language for campaign in study.campaigns if not campaign.imported}
    codes = Counter(code_of[rater.campaign] for rater in raters if rater.campaign in code_of)
    if set(codes) <= {settings.LANGUAGE_CODE}:
        return ""
    parts = []
    for code, number in codes.most_common():
        name = get_language_info(code)["name"]
        parts.append(name if number == len(raters) else f"{name} ({counted(number, 'rater')})")
    return f"Raters' pages were in {listing(parts)}; the standard wording was translated from English by a model."


def _routes(raters: list[RaterSummary]) -> str:
    routes = Counter(rater.route for rater in raters)
    if len(routes) == 1:
        return f"Recruitment was {ROUTES[raters[0].route]}."
    parts = [f"{ROUTES[route]} ({counted(number, 'rater')})" for route, number in routes.most_common()]
    return f"Recruitment was {listing(parts)}."


def _pay(study: Study, raters: list[RaterSummary]) -> str:
    rewards = {campaign.pk: f"{campaign.reward} {campaign.currency}" for campaign in study.campaigns if campaign.reward}
    offers = Counter(rewards[rater.campaign] for rater in raters if rater.campaign in rewards)
    if list(offers.values()) == [len(raters)]:
        return f"The pay was {rewards[raters[0].campaign]} a person."
    parts = [f"{reward} a person for {counted(number, 'rater')}" for reward, number in offers.most_common()]
    return f"The pay was {listing(parts)}." if parts else ""


def _time_on_short_tasks(study: Study) -> str:
    """The short protocol's pages only hold a share of their task's time."""
    kept = set(study.pages["id"][study.pages["position"] == NO_POSITION].tolist())
    if not kept:
        return ""
    timed = Page.objects.filter(campaign__in=study.campaigns).exclude(seconds=None)
    seconds_of_task: dict[int, float] = defaultdict(float)
    kept_tasks = set()
    for pk, task, seconds in timed.values_list("pk", "task", "seconds"):
        seconds_of_task[task] += seconds or 0
        if pk in kept:
            kept_tasks.add(task)
    if not kept_tasks:
        return ""
    minutes = median(seconds_of_task[task] for task in kept_tasks) / 60
    return f"The median time on a section in the short protocol was {minutes:,.1f} minutes."


def _time_on_pages(study: Study) -> str:
    kept = set(study.pages["id"][study.pages["position"] != NO_POSITION].tolist())
    timed = Page.objects.filter(campaign__in=study.campaigns).exclude(seconds=None).values_list("pk", "seconds")
    seconds = [spent for pk, spent in timed if pk in kept and spent is not None]
    if not seconds:
        return ""
    pages = "a page" if len(seconds) == len(kept) else f"the {counted(len(seconds), 'timed page')}"
    if len(kept) < study.size["pages"]:
        pages += " in the paper's protocol"
    return f"The median time on {pages} was {median(seconds):,.0f} seconds."


def _flags(study: Study) -> str:
    flags_of: dict[int, set[str]] = {}
    codes = np.column_stack([study.pages["rater"], study.pages["participant"]])
    for person, code in np.unique(codes, axis=0).tolist():
        flags_of.setdefault(person, set()).update(study.ratings.participants[code].flags)
    flagged = [sorted(flags) for flags in flags_of.values() if flags]
    if not flagged:
        return ""
    kinds: Counter[str] = Counter()
    for flags in flagged:
        kinds.update(flags)
    reasons = ", ".join(f"{flag.replace('_', ' ')}: {number}" for flag, number in kinds.most_common())
    return f"The results include {counted(len(flagged), 'rater')} with a quality flag ({reasons})."


def _not_counted(study: Study) -> list[str]:
    """Those with pages that would pass the filters, had they counted."""
    pages = Page.objects.filter(campaign__in=study.campaigns, task__holds_place=False)
    of_kept_type = _uncounted_pages_of_kept_types(study)
    excluded: set[str] = set()
    surplus: set[str] = set()
    rows = pages.values_list(
        "pk",
        "task__item",
        "task__participant__pseudonym",
        "task__participant__external_id",
        "task__participant__group",
        "task__participant__excluded",
    )
    for pk, item, pseudonym, external_id, group, is_excluded in rows:
        if "image_type" in study.filters and pk not in of_kept_type:
            continue
        if study.passes("group", group) and study.keeps_item(item):
            people = excluded if is_excluded else surplus
            people.add(person_key(external_id, pseudonym))
    sentences = []
    if excluded:
        sentences.append(f"The answers of {counted(len(excluded), 'further rater')} were excluded.")
    if surplus:
        sentences.append(f"Surplus or abandoned work by {counted(len(surplus), 'rater')} did not count.")
    return sentences


def _uncounted_pages_of_kept_types(study: Study) -> set[int]:
    kept_types = set(study.filters.get("image_type", ()))
    if not kept_types:
        return set()
    given = Answer.objects.filter(campaign__in=study.campaigns, question=IMAGE_TYPE, page__task__holds_place=False)
    return {page for page, value in given.values_list("page", "value") if kept_types & set(value.split(SEPARATOR))}


def _screened(study: Study) -> str:
    """They never reached a task, so of the filters only the group can apply."""
    people = Participant.objects.filter(campaign__in=study.campaigns, state=Participant.State.SCREENED_OUT)
    screened = sum(study.passes("group", group) for group in people.values_list("group", flat=True))
    if not screened:
        return ""
    return sentence(f"before any task, the comprehension check screened out {counted(screened, 'participant')}")

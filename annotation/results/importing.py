"""Storing ratings that were collected elsewhere, as a closed campaign."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction
from django.db.models import F, Max, Q

from annotation.campaigns.queries import campaigns_of, free_slug
from annotation.campaigns.rows import insert_rows
from annotation.models.answers import Answer, Page
from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture
from annotation.models.participants import Participant, Task
from annotation.rating.defaults import default_settings
from annotation.rating.locking import locked
from annotation.results.released import QUESTIONS, Picture, RatedPage, RaterFile, read_ratings
from annotation.results.wording import counted
from assignment.models.systems import Method
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.progress import SILENT, Progress

MAX_SYSTEMS = 50
MAX_CAMPAIGN_NAME = 200

# A rater's pages by (section, system, how often they had seen it before), each with its answers.
Record = dict[tuple[str, str, int], dict[tuple[Picture, str], str]]
# For each file: whose it is, and its new pages, each with whether it repeats an earlier one.
News = list[tuple[RaterFile, str, list[tuple[RatedPage, bool]]]]


@dataclass
class Imported:
    campaign: Campaign
    raters: int = 0
    pages: int = 0
    answers: int = 0
    repeated: int = 0
    known: int = 0

    def __str__(self) -> str:
        return (
            f"Imported {self.pages:,} pages ({self.repeated:,} of them repeated) with {self.answers:,} answers "
            f"from {self.raters:,} raters into “{self.campaign.name}”. {self.known:,} pages were there already."
        )


def import_ratings(
    path: Path, name: str, user: User | None = None, progress: Progress = SILENT, encoding: str = ""
) -> Imported:
    """Everything is read and checked before anything is written. Known pages are skipped."""
    campaign = find_campaign(name, user)
    files = [file for file in read_ratings(path, progress, encoding) if file.pages]
    if not files:
        raise InputError(f"{path.name}: holds no rated page")
    known_systems = campaign.system_names if campaign else []
    named = {page.system for file in files for page in file.pages}
    systems = list(dict.fromkeys([*known_systems, *(s for s in Method.values if s in named), *sorted(named)]))
    if len(systems) > MAX_SYSTEMS:
        raise InputError(f"{path.name}: names more than {MAX_SYSTEMS} systems")
    news = _match_raters(files, _stored_raters(campaign) if campaign else {})

    is_new = campaign is None
    progress.start("Storing ratings")
    with transaction.atomic():
        progress.commit()  # A later Cancel loses, or half of the raters would pass for final results.
        campaign = campaign or _create_campaign(name, user)
        campaign.systems = [{"name": system} for system in systems]
        campaign.save(update_fields=["systems"])
    try:
        return _store(campaign, news)
    except BaseException:
        if is_new:
            campaign.delete()
        raise


def _store(campaign: Campaign, news: News) -> Imported:
    writer = _Writer(campaign)
    result = Imported(campaign)
    for file, pseudonym, pages in news:
        result.known += len(file.pages) - len(pages)
        if file.group:
            _learn_group(campaign, pseudonym, file.group)
        if pages:
            writer.store(pseudonym, file.group, pages)
            result.raters += 1
            result.pages += len(pages)
            result.answers += sum(len(page.answers) for page, _ in pages)
            result.repeated += sum(repeated for _, repeated in pages)
    return result


def find_campaign(name: str, user: User | None) -> Campaign | None:
    name = name.strip()
    if not 0 < len(name) <= MAX_CAMPAIGN_NAME:
        raise InputError(f"The campaign needs a name of at most {MAX_CAMPAIGN_NAME} characters.")
    visible = campaigns_of(user) if user else Campaign.objects.all()
    found = list(visible.filter(Q(slug=name) | Q(name__iexact=name)))
    found = [campaign for campaign in found if campaign.slug == name] or found
    if len(found) > 1:
        raise InputError(
            f"{counted(len(found), 'campaign')} have the name “{name}”. Give a slug, such as {found[0].slug}."
        )
    if found and not found[0].imported:
        raise InputError(f"“{name}” collects its own ratings. Import under another name, then pool the two.")
    return found[0] if found else None


def _create_campaign(name: str, user: User | None) -> Campaign:
    campaign = Campaign.objects.create(
        name=name.strip(),
        slug=free_slug(name),
        state=Campaign.State.CLOSED,
        imported=True,
        questions=default_settings(Campaign.Kind.RATING)["questions"],
    )
    campaign.researchers.set([user] if user else [])
    return campaign


def _stored_raters(campaign: Campaign) -> dict[str, tuple[str, Record | None]]:
    """Each rater's group and record. An erased rater has none, and must not come back."""
    raters: dict[str, tuple[str, Record | None]] = {
        pseudonym: (group, None if state == Participant.State.ERASED else {})
        for pseudonym, group, state in campaign.participants.values_list("pseudonym", "group", "state")
    }
    answers: dict[int, dict[tuple[Picture, str], str]] = {}
    columns = ("page", "question", "value", "item_picture__subsection", "item_picture__position", "item_picture__name")
    for page, question, value, *picture in campaign.answers.values_list(*columns).iterator():
        answers.setdefault(page, {})[Picture(*picture), question] = value
    seen = Counter[tuple[str, ...]]()
    rows = campaign.pages.values_list("pk", "task__participant__pseudonym", "task__item__passage__key", "system")
    for page, rater, section, system in rows.order_by("position"):
        if (record := raters[rater][1]) is not None:
            record[section, system, seen[rater, section, system]] = answers.get(page, {})
        seen[rater, section, system] += 1
    return raters


def _match_raters(files: list[RaterFile], raters: dict[str, tuple[str, Record | None]]) -> News:
    """Tell each file's new pages from those that `raters` have already, and add them there."""
    news = []
    for file in files:
        seen, pages = Counter[tuple[str, str]](), {}
        for page in file.pages:
            pages[page.section, page.system, seen[page.section, page.system]] = page
            seen[page.section, page.system] += 1

        pseudonym = _whose(file, pages, raters)
        group, record = raters.get(pseudonym, ("", {}))
        raters[pseudonym] = group or file.group, record
        new = []
        for key, page in pages.items():
            if record is not None and key not in record:
                record[key] = page.answers
                new.append((page, key[2] > 0))
            elif record is not None and record[key] != page.answers:
                raise InputError(
                    f"{file.name}: its answers for {page.system} on {page.section} differ from those that "
                    f"{pseudonym} has here already. Rename the file if it is another rater's, or use a new campaign."
                )
        news.append((file, pseudonym, new))
    return news


def _whose(
    file: RaterFile, pages: dict[tuple[str, str, int], RatedPage], raters: dict[str, tuple[str, Record | None]]
) -> str:
    """The pseudonym of the file's rater, who may be known from another folder or from none."""
    if file.rater not in raters:
        return file.rater
    in_folder = f"{file.group or 'other'}/{file.rater}"[-MAX_CAMPAIGN_NAME:]
    if in_folder in raters:
        return in_folder
    if raters[file.rater][0] == file.group:
        return file.rater
    namesakes = [pseudonym for pseudonym in raters if pseudonym.rpartition("/")[2] == file.rater]
    for pseudonym in namesakes:
        record = raters[pseudonym][1] or {}
        if any(record.get(key) == page.answers for key, page in pages.items()):
            return pseudonym
    # An erased rater has no record to compare, and must not come back as a namesake.
    return in_folder if raters[file.rater][1] else file.rater


def _learn_group(campaign: Campaign, pseudonym: str, group: str) -> None:
    """A file that first came alone had no folder to name its rater's group."""
    ungrouped = campaign.participants.filter(pseudonym=pseudonym, group="").exclude(state=Participant.State.ERASED)
    with locked(campaign):
        if ungrouped.update(group=group):
            campaign.mark_changed()


class _Writer:
    """Writes one rater in each transaction, so that nobody who is rating waits for long."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.items = dict(campaign.items.values_list("passage__key", "pk"))
        columns = ("pk", "item", "system", "subsection", "position", "name")
        self.item_pictures = {
            (item, system, Picture(*picture)): pk
            for pk, item, system, *picture in ItemPicture.objects.filter(item__campaign=campaign).values_list(*columns)
        }

    @transaction.atomic
    def store(self, pseudonym: str, group: str, pages: list[tuple[RatedPage, bool]]) -> None:
        finished = {"group": group, "state": Participant.State.FINISHED, "step": Participant.Step.TASKS}
        rater, _ = self.campaign.participants.get_or_create(pseudonym=pseudonym, defaults=finished)
        tasks, answers = dict[int, tuple[Task, int]](), []
        for rated, repeated in pages:
            item = self.items.get(rated.section) or self._add_item(rated)
            task, position = tasks.get(item) or self._task(rater, item)
            tasks[item] = task, position + 1
            page = Page.objects.create(
                campaign=self.campaign,
                task=task,
                system=rated.system,
                position=position + 1,
                started_at=rated.started,
                submitted_at=rated.submitted,
                seconds=rated.seconds,
                repeated=repeated,
            )
            item_pictures = {picture: self._item_picture(item, rated.system, picture) for picture in rated.pictures}
            answers += [
                (self.campaign.pk, page.pk, item_pictures[picture], question, value, QUESTIONS[question].score(value))
                for (picture, question), value in rated.answers.items()
            ]
        insert_rows(Answer, ("campaign", "page", "item_picture", "question", "value", "score"), answers)
        Participant.objects.filter(pk=rater.pk).update(
            tasks_done=rater.tasks.count(),
            pages_done=F("pages_done") + len(pages),
            seconds=F("seconds") + sum(rated.seconds or 0 for rated, _ in pages),
        )

    def _add_item(self, rated: RatedPage) -> int:
        subject, book, *_ = rated.section.split("/") if rated.section.count("/") > 1 else ("", "")
        passage = self.campaign.passages.create(
            key=rated.section,
            title=rated.section,
            book=book,
            subject=subject,
            subsections=[{"key": key, "title": key, "html": ""} for key in rated.subsections],
        )
        item = Item.objects.create(campaign=self.campaign, position=len(self.items), passage=passage, open_places=0)
        return self.items.setdefault(rated.section, item.pk)

    def _task(self, rater: Participant, item: int) -> tuple[Task, int]:
        """The rater's task on this item, and how many pages it has."""
        if task := rater.tasks.filter(item=item).first():
            return task, task.pages.count()
        seat = Task.objects.filter(item=item).aggregate(next=Max("seat", default=-1) + 1)["next"]
        return rater.tasks.create(item_id=item, seat=seat, finished=True, holds_place=not rater.excluded), 0

    def _item_picture(self, item: int, system: str, picture: Picture) -> int:
        if (key := (item, system, picture)) not in self.item_pictures:
            self.item_pictures[key] = ItemPicture.objects.create(item_id=item, system=system, **picture._asdict()).pk
        return self.item_pictures[key]

"""Storing ratings that were collected elsewhere, as a closed campaign."""

from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction
from django.db.models import F, Max, Q

from annotation.campaigns.queries import campaigns_of, free_slug
from annotation.models.answers import Answer, Page
from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture
from annotation.models.participants import Participant, Task
from annotation.rating.locking import locked
from annotation.results import answers_file
from annotation.results.import_matching import MatchedFile, NewPage, match_files
from annotation.results.released import KIND, QUESTIONS, Origin, RatedPage, RatedPicture, RaterFile, read_ratings
from annotation.results.wording import counted
from annotation.tasks.kind import default_settings
from assignment.models.systems import Method
from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.progress import SILENT, Progress

MAX_SYSTEMS = 50
MAX_CAMPAIGN_NAME = 200


@dataclass
class RatingsImportReport:
    campaign: Campaign
    raters: int = 0
    pages: int = 0
    answers: int = 0
    repeated: int = 0
    known: int = 0
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        summary = (
            f"Imported {self.pages:,} pages ({self.repeated:,} of them repeated) with {self.answers:,} answers "
            f"from {self.raters:,} raters into “{self.campaign.name}”. {self.known:,} pages were there already."
        )
        return " ".join([summary, *self.notes])


def import_ratings(
    path: Path, name: str, user: User | None = None, progress: Progress = SILENT, encoding: str = ""
) -> RatingsImportReport:
    """Everything is read and checked before anything is written. Known pages are skipped."""
    campaign = find_campaign(name, user)
    files, notes = _read(path, progress, encoding)
    if not files:
        raise InputError(" ".join([f"{path.name}: holds no rated page", *(f"({note})" for note in notes)]))
    protocol = _one_protocol(campaign, files)
    systems = _system_names(campaign, files)
    if len(systems) > MAX_SYSTEMS:
        raise InputError(f"{path.name}: names more than {MAX_SYSTEMS} systems")
    matched_files = match_files(files, campaign)

    is_new = campaign is None
    progress.start("Storing ratings")
    with transaction.atomic():
        progress.commit()  # A later Cancel loses, or half of the raters would pass for final results.
        campaign = campaign or _create_campaign(name, user, protocol)
        campaign.systems = [{"name": system} for system in systems]
        campaign.save(update_fields=["systems"])
    try:
        report = _store(campaign, matched_files)
    except BaseException:
        if is_new:
            campaign.delete()
        raise
    report.notes = notes
    return report


def _read(path: Path, progress: Progress, encoding: str) -> tuple[list[RaterFile], list[str]]:
    """The raters who have a page, and notes on what was left out."""
    if path.is_file() and path.suffix.lower() in answers_file.SUFFIXES:
        return answers_file.read_answers_file(path, encoding)
    return [file for file in read_ratings(path, progress, encoding) if file.pages], []


def _one_protocol(campaign: Campaign | None, files: list[RaterFile]) -> str:
    protocols = {campaign.protocol} if campaign else set()
    for file in files:
        protocols.update(page.protocol for page in file.pages)
    if len(protocols) > 1:
        raise InputError("A campaign has one protocol. Import the short and the paper’s apart, then pool the two.")
    return protocols.pop()


def find_campaign(name: str, user: User | None) -> Campaign | None:
    """The earlier import with this name or slug, or None if the name is free. Any other name is an `InputError`."""
    name = name.strip()
    if not 0 < len(name) <= MAX_CAMPAIGN_NAME:
        raise InputError(f"The campaign needs a name of at most {MAX_CAMPAIGN_NAME} characters.")
    visible = campaigns_of(user) if user else Campaign.objects.all()
    found = list(visible.filter(Q(slug=name) | Q(name__iexact=name)))
    found = [campaign for campaign in found if campaign.slug == name] or found
    if not found:
        return None
    if len(found) > 1:
        raise InputError(
            f"{counted(len(found), 'campaign')} have the name “{name}”. Give a slug, such as {found[0].slug}."
        )
    if not found[0].imported:
        raise InputError(f"“{name}” collects its own ratings. Import under another name, then pool the two.")
    return found[0]


def _system_names(campaign: Campaign | None, files: list[RaterFile]) -> list[str]:
    """Those that the campaign has, then Enrich's own in their usual order, then any others."""
    named: set[str] = set()
    for file in files:
        named.update(page.system for page in file.pages)
    known = campaign.system_names if campaign else []
    own = [method for method in Method.values if method in named]
    return list(dict.fromkeys(known + own + sorted(named)))


def _create_campaign(name: str, user: User | None, protocol: str) -> Campaign:
    campaign = Campaign.objects.create(
        name=name.strip(),
        slug=free_slug(name),
        kind=KIND,
        state=Campaign.State.CLOSED,
        imported=True,
        protocol=protocol,
        questions=default_settings(KIND)["questions"],
    )
    if user:
        campaign.researchers.add(user)
    return campaign


def _store(campaign: Campaign, matched_files: list[MatchedFile]) -> RatingsImportReport:
    writer = _RatingsWriter(campaign)
    report = RatingsImportReport(campaign)
    for file, pseudonym, new_pages in matched_files:
        report.known += len(file.pages) - len(new_pages)
        if file.group:
            _learn_group(campaign, pseudonym, file.group)
        if new_pages:
            writer.store(pseudonym, file, new_pages)
            report.raters += 1
            report.pages += len(new_pages)
            report.answers += sum(len(page.rated.answers) for page in new_pages)
            report.repeated += sum(page.repeated for page in new_pages)
    return report


def _learn_group(campaign: Campaign, pseudonym: str, group: str) -> None:
    """A file that first came alone had no folder to name its rater's group."""
    ungrouped = campaign.participants.filter(pseudonym=pseudonym, group="").exclude(state=Participant.State.ERASED)
    with locked(campaign):
        if ungrouped.update(group=group):
            campaign.mark_changed()


class _RatingsWriter:
    """Writes one rater in each transaction, so that nobody who is rating waits for long."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.item_ids = dict(campaign.items.values_list("passage__key", "pk"))  # by section
        self.picture_ids: dict[tuple[int, str, RatedPicture], int] = {}  # by item, system and picture
        pictures = ItemPicture.objects.filter(item__campaign=campaign)
        rows = pictures.values_list("pk", "item", "system", "subsection", "position", "name")
        for pk, item_id, system, subsection, position, name in rows:
            self.picture_ids[item_id, system, RatedPicture(subsection, position, name)] = pk

    @transaction.atomic
    def store(self, pseudonym: str, file: RaterFile, pages: list[NewPage]) -> None:
        rater, _ = self.campaign.participants.get_or_create(
            pseudonym=pseudonym,
            defaults={
                "group": file.group,
                "flags": file.flags,
                "state": Participant.State.FINISHED,
                "step": Participant.Step.TASKS,
            },
        )
        tasks: dict[int, Task] = {}  # by item, as is `last_position`
        last_position: dict[int, int] = {}
        answers = []
        for rated, repeated in pages:
            item_id = self._item_id(rated)
            if item_id not in tasks:
                tasks[item_id] = self._task(rater, item_id)
                last_position[item_id] = tasks[item_id].pages.count()
            last_position[item_id] += 1
            page = Page.objects.create(
                campaign=self.campaign,
                task=tasks[item_id],
                system=rated.system,
                position=last_position[item_id],
                started_at=rated.started,
                submitted_at=rated.submitted,
                seconds=rated.seconds,
                repeated=repeated,
                speeding=rated.speeding,
            )
            answers += self._answers(page, item_id, rated)
        Answer.objects.bulk_create(answers)
        Participant.objects.filter(pk=rater.pk).update(
            tasks_done=rater.tasks.count(),
            pages_done=F("pages_done") + len(pages),
            seconds=F("seconds") + sum(page.rated.seconds or 0 for page in pages),
        )

    def _answers(self, page: Page, item_id: int, rated: RatedPage) -> list[Answer]:
        """The page's answers, not yet saved. Its pictures are stored, whether or not they have answers."""
        picture_ids = {picture: self._picture_id(item_id, rated.system, picture) for picture in rated.pictures}
        answers = []
        for (picture, question), value in rated.answers.items():
            origin = rated.origins.get((picture, question), Origin())
            answer = Answer(
                campaign_id=self.campaign.pk,
                page_id=page.pk,
                item_picture_id=picture_ids[picture],
                question=question,
                value=value,
                score=QUESTIONS[question].score(value),
                basis=origin.basis,
                judgement=origin.judgement,
            )
            answers.append(answer)
        return answers

    def _item_id(self, rated: RatedPage) -> int:
        """The item of the page's section, which is made if it is new."""
        if rated.section not in self.item_ids:
            passage = self.campaign.passages.create(
                key=rated.section,
                title=rated.section,
                book=rated.book,
                subject=rated.subject,
                subsections=[{"key": key, "title": key, "html": ""} for key in rated.subsections],
            )
            item = self.campaign.items.create(position=len(self.item_ids), passage=passage, open_places=0)
            self.item_ids[rated.section] = item.pk
        return self.item_ids[rated.section]

    def _task(self, rater: Participant, item_id: int) -> Task:
        """The rater's task on this item, which is made if it is new."""
        task = rater.tasks.filter(item=item_id).first()
        if task:
            return task
        last_seat = Task.objects.filter(item=item_id).aggregate(last=Max("seat", default=-1))["last"]
        return rater.tasks.create(item_id=item_id, seat=last_seat + 1, finished=True, holds_place=not rater.excluded)

    def _picture_id(self, item_id: int, system: str, picture: RatedPicture) -> int:
        key = (item_id, system, picture)
        if key not in self.picture_ids:
            stored = ItemPicture.objects.create(
                item_id=item_id,
                system=system,
                subsection=picture.subsection,
                position=picture.position,
                name=picture.name,
            )
            self.picture_ids[key] = stored.pk
        return self.picture_ids[key]

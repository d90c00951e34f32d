"""Where *Find pictures* stands for a book, as its pages show it."""

from datetime import timedelta
from functools import cached_property

from django.utils import timezone

from assignment.curation.book_pictures import BookPictures
from assignment.curation.overview import is_scored, section_progress
from assignment.curation.revisions import curation_of
from assignment.finding.jobs import has_pictures_for, latest_finding
from assignment.finding.plan import FindingPlan
from enrich_site.jobs.queue import jobs_of
from enrich_site.models import Job, User
from retrieval.models.books import Book, Section
from retrieval.wikimedia.contact import ContactForm, has_contact

LAST_POLLS = timedelta(seconds=3)


class FindingStatus:
    """Each part is read only if a page asks for it."""

    def __init__(self, book: Book, user: User) -> None:
        self.book = book
        self.user = user

    @cached_property
    def job(self) -> Job | None:
        return latest_finding(self.book)

    @property
    def is_active(self) -> bool:
        return self.job is not None and self.job.is_active

    @property
    def is_worth_polling(self) -> bool:
        """Also just after the end, since the page may have read its section before the job's last write."""
        if self.job is None or self.job.finished is None:
            return self.is_active
        return timezone.now() - self.job.finished < LAST_POLLS

    @property
    def may_cancel(self) -> bool:
        return self.job is not None and jobs_of(self.user).filter(pk=self.job.pk).exists()

    @property
    def problems(self) -> list[str]:
        """Sentences on what went wrong at the last press, or has so far."""
        if self.job is None:
            return []
        if self.job.is_active:
            return self.plan.curation.web_notices
        if self.job.state == Job.State.FAILED:
            return [self.job.error]
        if self.job.state == Job.State.CANCELLED:
            return ["Finding pictures was cancelled. The next press goes on where it stopped."]
        return (self.job.result or {}).get("notes", [])

    @property
    def found_nothing(self) -> bool:
        """Whether the last press went well, and yet left the bank empty."""
        return self.job is not None and not self.is_active and not self.problems and not self.has_pictures

    @property
    def keeps_off_the_web(self) -> bool:
        """Whether the last press was for the bank's pictures only."""
        return self.job is not None and not self.job.arguments["web"]

    @cached_property
    def plan(self) -> FindingPlan:
        return FindingPlan(curation_of(self.book))

    @cached_property
    def is_scored(self) -> bool:
        return is_scored(self.plan.curation)

    @cached_property
    def has_pictures(self) -> bool:
        return has_pictures_for(self.book)

    @cached_property
    def contact_form(self) -> ContactForm | None:
        """None once the site has a contact address."""
        if has_contact():
            return None
        form = ContactForm(label_suffix="")
        form.fields["address"].widget.attrs["autofocus"] = True
        return form

    @cached_property
    def ready_section(self) -> Section | None:
        """The first with something to review."""
        rows = section_progress(BookPictures(self.plan.curation))
        return next((row.section for row in rows if row.waiting), None)

"""Renders what a rater sees. The real pages and the preview both come through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string

from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant
from annotation.rater_pages.layout import lay_out, show_field
from annotation.rater_pages.markdown import render_markdown
from annotation.rating import steps
from annotation.rating.pages import practice_page
from annotation.tasks.fields import FieldValues, FormData
from annotation.tasks.kind import kind_of
from annotation.tasks.page import TaskPage

Step = Participant.Step
BUILT_IN_PRACTICE_PICTURE = "practice.svg"


@dataclass
class PageRenderer:
    campaign: Campaign
    pseudonym: str = ""
    is_preview: bool = False

    def render(self, template: str, status: int = 200, **context: Any) -> HttpResponse:
        """`template` is a name in annotation/rater_pages, without its suffix."""
        context["campaign"] = self.campaign
        context["kind"] = kind_of(self.campaign)
        context["pseudonym"] = self.pseudonym
        context["is_preview"] = self.is_preview
        context["guidelines"] = render_markdown(self.campaign.guidelines)
        return HttpResponse(render_to_string(f"annotation/rater_pages/{template}.html", context), status=status)

    def welcome(self, visit: str = "") -> HttpResponse:
        """`visit` comes back with the form, so that a double click makes one rater."""
        introduction = kind_of(self.campaign).introduction(self.campaign)
        return self.render("welcome", introduction=introduction, visit=visit)

    def notice(self, reason: str, status: int = 200, message: str = "") -> HttpResponse:
        """Why there is no work: "draft", "paused", "closed", "full", "excluded", "busy" or "refused"."""
        return self.render("notice", status, reason=reason, message=message)

    def step(self, step: str, tries_used: int = 0) -> HttpResponse:
        """Consent, the questionnaire, the guidelines or the comprehension check."""
        context: dict[str, Any] = {
            "step": step,
            "steps": steps.steps_of(self.campaign),
            "attempt": tries_used + 1,
            "tries": steps.TRIES,
        }
        if step == steps.CONSENT:
            consent = self.campaign.consents.get(version=self.campaign.consent_version)
            context["consent"] = render_markdown(consent.text)
        elif step != Step.GUIDELINES:
            context["fields"] = [show_field(field, {}) for field in steps.fields_of(self.campaign, step)]
        return self.render(step, **context)

    def practice(self, picture_url: str) -> HttpResponse:
        page = practice_page(self.campaign)
        return self.task("task", page, {}, [picture_url], step=Step.PRACTICE, steps=steps.steps_of(self.campaign))

    def practice_feedback(self, picture_url: str, posted: FormData) -> HttpResponse:
        page = practice_page(self.campaign)
        rows = page.practice_feedback(self.campaign.practice, page.read(posted))
        return self.render(
            "feedback",
            step=Step.PRACTICE,
            steps=steps.steps_of(self.campaign),
            picture_url=picture_url,
            rows=rows,
            all_agree=all(row.agrees for row in rows),
        )

    def task(
        self, template: str, page: TaskPage, values: FieldValues, urls: Sequence[str], **context: Any
    ) -> HttpResponse:
        """A page of work, whole ("task") or its form alone ("_task_form"), with the answers so far."""
        return self.render(template, page=page, values=values, layout=lay_out(page, values, urls), **context)

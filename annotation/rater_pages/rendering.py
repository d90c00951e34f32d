"""Renders what a rater sees. The real pages and the preview both come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext

from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant, Task
from annotation.rater_pages.duration import duration_sentence
from annotation.rater_pages.layout import lay_out, show_field
from annotation.rater_pages.markdown import render_markdown
from annotation.rater_pages.script_words import script_words
from annotation.rating import steps
from annotation.rating.consent import consent_for_raters
from annotation.rating.pages import pages_behind, pages_each, practice_page
from annotation.tasks.fields import FormData
from annotation.tasks.kind import kind_of
from annotation.tasks.page import TaskPage
from annotation.tasks.translation import translated, translated_practice, translated_question

Step = Participant.Step
BUILT_IN_PRACTICE_PICTURE = "practice.svg"


@dataclass
class PageRenderer:
    """The caller has activated the campaign's language."""

    campaign: Campaign
    pseudonym: str = ""
    is_preview: bool = False

    def render(self, template: str, status: int = 200, **context: Any) -> HttpResponse:
        """`template` is a name in annotation/rater_pages, without its suffix."""
        context["campaign"] = self.campaign
        context["pseudonym"] = self.pseudonym
        context["is_preview"] = self.is_preview
        # Templates call these two only if they use them, which the reply to a submit does not.
        context["guidelines"] = self._guidelines
        context["script_words"] = script_words
        return HttpResponse(render_to_string(f"annotation/rater_pages/{template}.html", context), status=status)

    def _guidelines(self) -> str:
        return render_markdown(translated(self.campaign.guidelines))

    def welcome(self, visit: str = "") -> HttpResponse:
        """`visit` comes back with the form, so that a double click makes one rater."""
        kind = kind_of(self.campaign)
        return self.render(
            "welcome",
            title=translated(kind.welcome_title),
            introduction=translated(kind.introduction(self.campaign)),
            duration=duration_sentence(self.campaign),
            visit=visit,
        )

    def notice(self, reason: str, status: int = 200, message: str = "") -> HttpResponse:
        """Why there is no work: "draft", "paused", "closed", "full", "excluded", "busy" or "refused"."""
        return self.render("notice", status, reason=reason, message=message)

    def step(self, step: str, tries_used: int = 0) -> HttpResponse:
        """Consent, the questionnaire, the guidelines or the comprehension check."""
        context: dict[str, Any] = {
            "step": step,
            "steps": steps.steps_of(self.campaign),
            "attempt": tries_used + 1,
        }
        if step == steps.CONSENT:
            context["consent"] = render_markdown(consent_for_raters(self.campaign))
        elif step != Step.GUIDELINES:
            context["fields"] = [show_field(field, {}) for field in steps.fields_of(self.campaign, step)]
        return self.render(step, **context)

    def practice(self, picture_url: str) -> HttpResponse:
        page = self._practice_page()
        return self.render(
            "task",
            page=page,
            values={},
            layout=lay_out(page, {}, [picture_url]),
            starts_with_reading=True,
            step=Step.PRACTICE,
            steps=steps.steps_of(self.campaign),
        )

    def _practice_page(self) -> TaskPage:
        text = translated_practice(self.campaign.practice).get("text", "")
        return replace(practice_page(self.campaign), passage=kind_of(self.campaign).practice_passage(text))

    def practice_feedback(self, picture_url: str, posted: FormData) -> HttpResponse:
        practice = translated_practice(self.campaign.practice)
        page = self._practice_page()
        page.questions = [translated_question(question) for question in page.questions]
        rows = page.practice_feedback(practice, page.read(posted))
        return self.render(
            "feedback",
            step=Step.PRACTICE,
            steps=steps.steps_of(self.campaign),
            picture_url=picture_url,
            rows=rows,
            feedback=practice.get("feedback"),
            all_agree=all(row.agrees for row in rows),
        )

    def task(self, template: str, task: Task, page: TaskPage, urls: Sequence[str], **context: Any) -> HttpResponse:
        """A page of work, whole ("task") or its form alone ("_task_form"), with the answers so far."""
        done = pages_behind(task)
        total = pages_each(self.campaign)
        return self.render(
            template,
            page=page,
            values=task.draft,
            layout=lay_out(page, task.draft, urls),
            heading=self._heading(page, done + 1, total),
            done=done,
            total=total,
            starts_with_reading=task.position == 1,
            **context,
        )

    def _heading(self, page: TaskPage, number: int, total: int) -> str:
        noun = translated((page.noun or kind_of(self.campaign).page_noun).capitalize())
        if not self.campaign.items_per_rater:
            return f"{noun} {number}"
        return gettext("%(noun)s %(number)s of %(total)s") % {"noun": noun, "number": number, "total": total}

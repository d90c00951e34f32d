"""Draws what a rater sees. The real thing and the preview both come through here."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string

from annotation.models.campaigns import Campaign
from annotation.models.participants import Participant
from annotation.rating import journey, markup
from annotation.rating.practice import feedback, practice_sheet
from annotation.rating.sheets import SPANS, Posted, Sheet, Slot, Values, format_spans
from annotation.tasks.questions import FLAG, HIGHLIGHT, MATCH

Step = Participant.Step
MAIN_QUESTION = {"screening": f"0.{MATCH}", "highlighting": f"0.{HIGHLIGHT}"}


@dataclass
class Screens:
    campaign: Campaign
    pseudonym: str = ""
    preview: bool = False

    def draw(self, template: str, status: int = 200, **context: Any) -> HttpResponse:
        context |= {"campaign": self.campaign, "screens": self}
        return HttpResponse(render_to_string(f"annotation/rating/{template}.html", context), status=status)

    def guidelines(self) -> str:
        return markup.markdown(self.campaign.guidelines)

    def notice(self, reason: str, status: int = 200, **context: Any) -> HttpResponse:
        """Why there is no work: "draft", "paused", "closed", "full", "excluded", "busy" or "refused"."""
        return self.draw("notice", status, reason=reason, **context)

    def step(self, step: str, tries_used: int = 0) -> HttpResponse:
        """Consent, the questionnaire, the guidelines or the comprehension check."""
        context: dict[str, Any] = self._trail(step) | {"attempt": tries_used + 1, "tries": journey.TRIES}
        if step == journey.CONSENT:
            context["consent"] = markup.markdown(self.campaign.consents.get(version=self.campaign.consent_version).text)
        elif step != Step.GUIDELINES:
            context["fields"] = markup.fields(journey.form_slots(self.campaign, step), {})
        return self.draw(step, **context)

    def practice(self, picture: str, posted: Posted | None = None) -> HttpResponse:
        sheet, trail = practice_sheet(self.campaign), self._trail(Step.PRACTICE)
        if posted is None:
            return self.sheet("task", sheet, {}, [picture], **trail)
        return self.draw("feedback", picture=picture, **feedback(self.campaign, sheet, sheet.read(posted)), **trail)

    def sheet(self, template: str, sheet: Sheet, values: Values, urls: Sequence[str], **context: Any) -> HttpResponse:
        main, grouped = None, defaultdict[tuple[int | None, str], list[Slot]](list)
        for slot in sheet.slots:
            if slot.name == MAIN_QUESTION.get(sheet.kind):
                main = slot
            else:
                grouped[slot.picture, FLAG if slot.question.key == FLAG else slot.question.scope].append(slot)
        pictures = [
            {
                "number": n + 1,
                "url": url,
                "subsection": sheet.item_pictures[n].subsection,
                "earlier": urls[:n],
                "reported": f"{n}.{FLAG}" in values,
                **{part: markup.fields(grouped[n, part], values) for part in ("local", "global", FLAG)},
            }
            for n, url in enumerate(urls)
        ]
        if main and sheet.kind == Campaign.Kind.HIGHLIGHTING:
            context |= {"words": markup.markable(sheet.passage.text), "guess": format_spans(sheet.guess)}
        return self.draw(
            template,
            passage=sheet.passage,
            parts=[
                {**part, "pictures": [picture for picture in pictures if picture["subsection"] == part["key"]]}
                for part in sheet.passage.subsections
            ],
            pictures=pictures,
            closing=markup.fields(grouped[None, "page"], values),
            main=main,
            main_value=values.get(main.name, "") if main else "",
            spans=values.get(SPANS, ""),
            **context,
        )

    def _trail(self, step: str) -> dict[str, Any]:
        return {"step": step, "steps": journey.steps_of(self.campaign)}

"""Forms for what raters read. Each has `values()` for `update_campaign`."""

import re
from typing import Any

from django import forms
from django.utils.text import slugify

from annotation.campaigns.editing import consent_of
from annotation.campaigns.queries import first_free
from annotation.models.campaigns import Campaign
from annotation.tasks.questions import FLAG, HIGHLIGHT, MAX_QUESTIONS, SEPARATOR, Choice, Question, parse_questions
from assignment.runs.uploads import find_pictures, only_picture
from retrieval.models.images import Image

KINDS = {"choice": "One choice", "multiple": "Any number of choices", "scale": "A scale", "text": "Free text"}
SCOPES = {"local": "Each picture, first pass", "global": "Each picture, second pass", "page": "Once per page"}
CHOICES_HELP = {
    "questionnaire": "One per line. A scale left empty runs from 1 to 5.",
    "questions": "One per line, with a score and a hint if you like: “yes = 2 | It adds something”. "
    "Systems are compared on scores, and higher is better. A scale left empty runs from 1 to 5.",
}
CHOICE_LINE = re.compile(
    r"(?P<right>\*)?\s*(?P<value>[^|]*?)(?:\s*=\s*(?P<score>-?\d+(?:[.,]\d+)?))?\s*(?:\|(?P<hint>.*))?"
)


class TextField(forms.CharField):
    """Browsers send line ends as CRLF, which would make unchanged wording a new version."""

    def __init__(self, rows: int, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class GuidelinesForm(forms.Form):
    guidelines = TextField(20, strip=False, help_text="Markdown. Raters can open them again while they work.")

    def __init__(self, data: Any, campaign: Campaign, part: str) -> None:
        super().__init__(data, initial={"guidelines": campaign.guidelines}, label_suffix="")

    def values(self) -> dict[str, Any]:
        return self.cleaned_data


class ConsentForm(forms.Form):
    consent = TextField(16, label="Consent form", help_text="Markdown. Leave it empty to ask for no consent.")

    def __init__(self, data: Any, campaign: Campaign, part: str) -> None:
        super().__init__(data, initial={"consent": consent_of(campaign)}, label_suffix="")

    def values(self) -> dict[str, Any]:
        return self.cleaned_data


class PracticeForm(forms.Form):
    text = TextField(4, help_text="Leave it empty to skip the practice.")
    picture = forms.CharField(
        required=False, help_text="The name of an imported picture. If empty, a drawing of a windmill is shown."
    )

    def __init__(self, data: Any, campaign: Campaign, part: str) -> None:
        super().__init__(data, label_suffix="")
        practice, questions = campaign.practice, parse_questions(campaign.questions)
        self.asked = [each for each in questions if each.scope == "local" and each.choices and each.key != HIGHLIGHT]
        for question in self.asked:
            choices = [(choice.value, choice.label) for choice in question.choices]
            right = practice.get("answers", {}).get(question.key, "")
            common: dict[str, Any] = {"label": f"Right answer: {question.text}", "required": False}
            self.fields[f"answer_{question.key}"] = (
                forms.MultipleChoiceField(
                    choices=choices, widget=forms.CheckboxSelectMultiple, initial=right.split(SEPARATOR), **common
                )
                if question.kind == "multiple"
                else forms.ChoiceField(choices=[("", "Any"), *choices], initial=right, **common)
            )
        if campaign.kind == Campaign.Kind.HIGHLIGHTING:
            self.fields["marked"] = TextField(3, label="Words to mark", help_text="One phrase of the text per line.")
        self.fields["feedback"] = TextField(3, help_text="Shown with the right answers, once they have tried.")
        self.initial = {
            **practice,
            "marked": "\n".join(practice.get("marked", [])),
            "picture": campaign.practice_image_id,
        }

    def values(self) -> dict[str, Any]:
        given = self.cleaned_data
        chosen = {question.key: given[f"answer_{question.key}"] for question in self.asked}
        answers = {key: SEPARATOR.join(v) if isinstance(v, list) else v for key, v in chosen.items() if v}
        practice = {"text": given["text"], "feedback": given["feedback"], "answers": answers}
        if "marked" in given:
            practice["marked"] = [line.strip() for line in given["marked"].splitlines() if line.strip()]
            answers[HIGHLIGHT] = "marked" if practice["marked"] else "nothing"
        name = given["picture"]
        image = Image.objects.get(pk=only_picture(name, find_pictures({name})[name])[0]) if name else None
        return {"practice": practice if given["text"] else {}, "practice_image": image}


class QuestionForm(forms.Form):
    text = forms.CharField(label="Question", max_length=2000)
    kind = forms.ChoiceField(label="Answered with", choices=KINDS, initial="choice")
    scope = forms.ChoiceField(label="Asked about", choices=SCOPES, initial="local")
    choices = TextField(4)
    required = forms.BooleanField(label="An answer is required", required=False, initial=True)
    key = forms.CharField(label="Name in exports", required=False, help_text="If empty, one is made from the question.")
    stored_key = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *, kind: str, part: str, **options: Any) -> None:
        super().__init__(label_suffix="", **options)
        self.stored = self.initial.get("stored", {})
        self.fields["key"].disabled = bool(self.stored)
        checks = part in ("comprehension", "attention_checks")
        self.fields["choices"].help_text = CHOICES_HELP.get(part, "One per line. Put * before each right answer.")
        unused = {"scope"} if part != "questions" else set()
        if checks:
            unused |= {"required", "kind", "key"}
        elif part == "questions" and kind != Campaign.Kind.RATING:  # The task itself can only be reworded.
            unused = {"scope", "kind", "choices", "required", "key"} if self.prefix == "form-0" else {"scope"}
        for name in unused:
            del self.fields[name]

    def question(self) -> dict[str, Any]:
        """Fields that were not touched stay as stored, with whatever the API put in them."""
        changes = {name: self.cleaned_data[name] for name in self.fields if name in self.changed_data}
        if changes and "text" not in self.stored:
            changes = dict(self.cleaned_data)
        changes.pop("stored_key", None)
        changes.pop("DELETE", None)
        if "choices" in changes:
            changes |= _read_choices(changes["choices"])
        return self.stored | changes


class BaseQuestionsFormSet(forms.BaseFormSet):
    def __init__(self, data: Any, campaign: Campaign, part: str) -> None:
        self.part = part
        stored = getattr(campaign, part)
        by_key = {}
        for entry, question in zip(stored, parse_questions(stored), strict=True):
            shown = {"stored": entry, "stored_key": question.key, "choices": _write_choices(question)}
            by_key[question.key] = vars(question) | shown
        # By key, not by position: questions may have been deleted or added since the page was drawn.
        keys = _posted_keys(data) if data else list(by_key)
        initial = [by_key.get(key, {"stored": {"key": key}, "key": key}) for key in keys]
        self.added_meanwhile = [entry for entry in stored if entry["key"] not in keys]
        super().__init__(data, initial=initial, form_kwargs={"kind": campaign.kind, "part": part})

    def values(self) -> dict[str, Any]:
        questions = [form.question() for form in self if not form.cleaned_data.get("DELETE")]
        questions = [question for question in questions if question] + self.added_meanwhile
        for question in questions:
            question["key"] = question.get("key") or _free_key(question["text"], {q.get("key") for q in questions})
        return {self.part: questions}


QuestionsFormSet = forms.formset_factory(
    QuestionForm, BaseQuestionsFormSet, can_delete=True, can_delete_extra=False, max_num=MAX_QUESTIONS
)


def _posted_keys(data: Any) -> list[str]:
    keys: list[str] = []
    while data.get(f"form-{len(keys)}-stored_key"):
        keys.append(data[f"form-{len(keys)}-stored_key"])
    return keys


def _write_choices(question: Question) -> str:
    def line(choice: Choice) -> str:
        right = "* " if choice.value in question.correct else ""
        score = f" = {choice.score:g}" if choice.score is not None and f"{choice.score:g}" != choice.value else ""
        return f"{right}{choice.value}{score}" + (f" | {choice.hint}" if choice.hint else "")

    return "\n".join(map(line, question.choices))


def _read_choices(text: str) -> dict[str, Any]:
    lines = [found for line in text.splitlines() if line.strip() and (found := CHOICE_LINE.fullmatch(line.strip()))]
    choices = [
        {"value": line["value"], "hint": (line["hint"] or "").strip()}
        | ({"score": float(line["score"].replace(",", "."))} if line["score"] else {})
        for line in lines
    ]
    return {"choices": choices, "correct": [line["value"] for line in lines if line["right"]]}


def _free_key(text: str, taken: set[str | None]) -> str:
    stem = "_".join(re.findall("[a-z][a-z0-9]*", slugify(text))[:5])[:40] or "question"
    return first_free(stem, "_", {*taken, FLAG})

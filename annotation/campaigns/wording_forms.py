"""Forms for what raters read. Each has `values()` for `update_campaign`."""

import re
from typing import Any, cast

from django import forms
from django.conf import settings
from django.utils.text import slugify

from annotation.campaigns.editing import consent_of
from annotation.campaigns.queries import first_free
from annotation.models.campaigns import Campaign
from annotation.rating.pages import practice_questions
from annotation.tasks.kind import kind_of
from annotation.tasks.questions import FLAG, MAX_QUESTIONS, SEPARATOR, Question, parse_questions
from assignment.runs.picture_names import find_pictures, only_picture
from retrieval.models.images import Image

KINDS = {"choice": "One choice", "multiple": "Any number of choices", "scale": "A scale", "text": "Free text"}
SCOPES = {
    "local": "Each picture, in its subsection",
    "global": "Each picture, in the whole section",
    "page": "Each set of pictures",
}
CHOICES_HELP = {
    "questionnaire": "One per line. A scale left empty runs from 1 to 5.",
    "questions": "One per line, with a score and a hint if you like: “yes = 2 | It adds something”. "
    "Systems are compared on scores, and higher is better. A scale left empty runs from 1 to 5.",
}
CHOICE_LINE = re.compile(
    r"(?P<right>\*)?\s*(?P<value>[^|]*?)(?:\s*=\s*(?P<score>-?\d+(?:[.,]\d+)?))?\s*(?:\|(?P<hint>.*))?"
)


class WordingField(forms.CharField):
    """Browsers send line ends as CRLF, which would make unchanged wording a new version."""

    def __init__(self, rows: int, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class LanguageForm(forms.Form):
    language = forms.ChoiceField(label="Raters’ language", required=False)

    def __init__(self, data: Any, campaign: Campaign, part: str) -> None:
        super().__init__(data, initial={"language": campaign.language}, label_suffix="")
        name = dict(settings.LANGUAGES).get(campaign.text_language, "English stands in for it")
        field = cast(forms.ChoiceField, self.fields["language"])
        field.choices = [("", f"That of the text ({name})"), *settings.LANGUAGES]

    def values(self) -> dict[str, Any]:
        return self.cleaned_data


class GuidelinesForm(forms.Form):
    guidelines = WordingField(20, strip=False, help_text="Markdown. Raters can open them again while they work.")

    def __init__(self, data: Any, campaign: Campaign, part: str) -> None:
        super().__init__(data, initial={"guidelines": campaign.guidelines}, label_suffix="")

    def values(self) -> dict[str, Any]:
        return self.cleaned_data


class ConsentForm(forms.Form):
    consent = WordingField(16, label="Consent form", help_text="Markdown. Leave it empty to ask for no consent.")

    def __init__(self, data: Any, campaign: Campaign, part: str) -> None:
        super().__init__(data, initial={"consent": consent_of(campaign)}, label_suffix="")

    def values(self) -> dict[str, Any]:
        return self.cleaned_data


class PracticeForm(forms.Form):
    text = WordingField(4, help_text="Leave it empty to skip the practice.")
    picture = forms.CharField(
        required=False, help_text="The name of an imported picture. If empty, a drawing of a windmill is shown."
    )

    def __init__(self, data: Any, campaign: Campaign, part: str) -> None:
        super().__init__(data, label_suffix="")
        practice = campaign.practice
        self.initial["text"] = practice.get("text")
        self.initial["feedback"] = practice.get("feedback")
        self.initial["picture"] = campaign.practice_image_id
        asked = [question for question in practice_questions(campaign) if question.choices]
        self.add_answer_fields(asked, practice)
        self.fields["feedback"] = WordingField(3, help_text="Shown with the right answers, once they have tried.")

    def add_answer_fields(self, questions: list[Question], practice: dict[str, Any]) -> None:
        """Add a field for the right answer to each of these questions."""
        self.asked = questions
        for question in questions:
            right_answer = practice.get("answers", {}).get(question.key, "")
            self.fields[f"answer_{question.key}"] = _right_answer_field(question, right_answer)

    def practice(self) -> dict[str, Any]:
        """For `Campaign.practice`."""
        given = self.cleaned_data
        answers = {}
        for question in self.asked:
            chosen = given[f"answer_{question.key}"]
            if chosen:
                answers[question.key] = SEPARATOR.join(chosen) if question.kind == "multiple" else chosen
        return {"text": given["text"], "feedback": given["feedback"], "answers": answers}

    def values(self) -> dict[str, Any]:
        name = self.cleaned_data["picture"]
        image = None
        if name:
            image_id, _ = only_picture(name, find_pictures({name})[name])
            image = Image.objects.get(pk=image_id)
        practice = self.practice() if self.cleaned_data["text"] else {}
        return {"practice": practice, "practice_image": image}


def _right_answer_field(question: Question, right_answer: str) -> forms.Field:
    label = f"Right answer: {question.text}"
    choices = [(choice.value, choice.label) for choice in question.choices]
    if question.kind == "multiple":
        return forms.MultipleChoiceField(
            label=label,
            choices=choices,
            initial=right_answer.split(SEPARATOR),
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
    return forms.ChoiceField(label=label, choices=[("", "Any"), *choices], initial=right_answer, required=False)


class QuestionForm(forms.Form):
    text = forms.CharField(label="Question", max_length=2000)
    kind = forms.ChoiceField(label="Answered with", choices=KINDS, initial="choice")
    scope = forms.ChoiceField(label="Asked about", choices=SCOPES, initial="local")
    choices = WordingField(4)
    required = forms.BooleanField(label="An answer is required", required=False, initial=True)
    key = forms.CharField(label="Name in exports", required=False, help_text="If empty, one is made from the question.")
    stored_key = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *, campaign: Campaign, part: str, **options: Any) -> None:
        super().__init__(label_suffix="", **options)
        self.stored = self.initial.get("stored", {})
        self.fields["key"].disabled = bool(self.stored)
        self.fields["choices"].help_text = CHOICES_HELP.get(part, "One per line. Put * before each right answer.")
        for name in self._unused_fields(campaign, part):
            del self.fields[name]

    def _unused_fields(self, campaign: Campaign, part: str) -> list[str]:
        if part in ("comprehension", "attention_checks"):
            return ["scope", "required", "kind", "key"]
        if part == "questionnaire":
            return ["scope"]
        page_class = kind_of(campaign).page_class
        if page_class.main_question_key and self.prefix == "form-0":  # The task itself can only be reworded.
            return ["scope", "kind", "choices", "required", "key"]
        if not page_class.has_second_pass:
            return ["scope"]
        return []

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
        super().__init__(data, initial=initial, form_kwargs={"campaign": campaign, "part": part})

    def values(self) -> dict[str, Any]:
        questions = [form.question() for form in self if not form.cleaned_data.get("DELETE")]
        questions = [question for question in questions if question] + self.added_meanwhile
        for question in questions:
            if not question.get("key"):
                taken = {other.get("key") for other in questions}
                question["key"] = _free_key(question["text"], taken)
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
    """One line for each choice, as `CHOICE_LINE` reads it."""
    lines = []
    for choice in question.choices:
        line = choice.value
        if choice.value in question.correct:
            line = f"* {line}"
        if choice.score is not None and f"{choice.score:g}" != choice.value:
            line += f" = {choice.score:g}"
        if choice.hint:
            line += f" | {choice.hint}"
        lines.append(line)
    return "\n".join(lines)


def _read_choices(text: str) -> dict[str, Any]:
    """A stored question's "choices" and "correct", from the lines that a researcher typed."""
    choices = []
    correct = []
    for line in text.splitlines():
        parts = CHOICE_LINE.fullmatch(line.strip())
        if not line.strip() or parts is None:
            continue
        choice: dict[str, Any] = {"value": parts["value"], "hint": (parts["hint"] or "").strip()}
        if parts["score"]:
            choice["score"] = float(parts["score"].replace(",", "."))
        choices.append(choice)
        if parts["right"]:
            correct.append(parts["value"])
    return {"choices": choices, "correct": correct}


def _free_key(text: str, taken: set[str | None]) -> str:
    stem = "_".join(re.findall("[a-z][a-z0-9]*", slugify(text))[:5])[:40] or "question"
    return first_free(stem, "_", {*taken, FLAG})

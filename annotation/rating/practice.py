"""The practice item: asked like a real page, answered with feedback, and never stored."""

from typing import Any

from django.utils.html import linebreaks

from annotation.models.campaigns import Campaign
from annotation.models.items import ItemPicture, Passage
from annotation.rating.markup import marked
from annotation.rating.sheets import SPANS, Sheet, Values, parse_spans
from annotation.tasks.questions import HIGHLIGHT, SEPARATOR, Question, parse_questions
from annotation.tasks.spans import snap, touched


def practice_sheet(campaign: Campaign) -> Sheet:
    text = campaign.practice.get("text", "")
    passage = Passage(text=text)
    if campaign.kind == Campaign.Kind.RATING:
        passage = Passage(subsections=[{"key": "", "title": "", "html": linebreaks(text, autoescape=True)}])
    questions = [question for question in parse_questions(campaign.questions) if question.scope == "local"]
    return Sheet(campaign.kind, passage, [ItemPicture()], questions)


def feedback(campaign: Campaign, sheet: Sheet, values: Values) -> dict[str, Any]:
    """The rater's answers beside the researcher's."""
    expected = campaign.practice.get("answers", {})
    rows = [
        _row(question.text, _labels(question, given), _labels(question, ours), given == ours)
        for question in sheet.questions
        if question.key != HIGHLIGHT and (ours := expected.get(question.key))
        for given in [values.get(f"0.{question.key}", "")]
    ]
    if campaign.kind == Campaign.Kind.HIGHLIGHTING:
        text, theirs = sheet.passage.text, parse_spans(values.get(SPANS, ""))
        phrases = [phrase for phrase in campaign.practice.get("marked", []) if phrase and phrase in text]
        model = snap(text, [(text.index(phrase), text.index(phrase) + len(phrase)) for phrase in phrases])
        close = all(touched(model, theirs) + touched(theirs, model)) and _length(theirs) <= 2 * _length(model)
        rows.append(_row("Which words describe something visible?", marked(text, theirs), marked(text, model), close))
    return {"rows": rows, "all_agree": all(row["agrees"] for row in rows), "why": campaign.practice.get("feedback", "")}


def _row(question: str, theirs: str, ours: str, agrees: bool) -> dict[str, Any]:
    return {"question": question, "theirs": theirs, "ours": ours, "agrees": agrees}


def _labels(question: Question, value: str) -> str:
    return ", ".join(choice.label for choice in question.choices if choice.value in value.split(SEPARATOR)) or value


def _length(spans: list[tuple[int, int]]) -> int:
    return sum(end - start for start, end in spans)

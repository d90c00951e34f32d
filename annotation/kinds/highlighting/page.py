"""The page on which words are marked. Beside its questions it has one more field, which holds the spans."""

from collections.abc import Sequence
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext

from annotation.models.answers import Answer, Page, Span
from annotation.tasks import spans
from annotation.tasks.fields import FieldValues, FormData
from annotation.tasks.page import PracticeFeedback, TaskPage
from annotation.tasks.questions import HIGHLIGHT, Choice
from annotation.tasks.spans import SPANS_FIELD, TextSpan, format_spans, parse_spans
from enrich_site.errors import InputError

MAIN_FIELD = f"0.{HIGHLIGHT}"
MARKED = "marked"
NOTHING = "nothing"
GAP = '<span aria-hidden="true">{}</span>'  # the spaces and punctuation between two words
# A word carries its own offsets, so the browser, which counts UTF-16 units, never computes one.
WORD = '<span role="option" id="w{}" data-end="{}">{}</span>'


class HighlightingPage(TaskPage):
    template = "annotation/kinds/highlighting/page.html"
    script = "js/rater/highlighting.js"
    main_question_key = HIGHLIGHT

    @property
    def field_names(self) -> list[str]:
        return [*super().field_names, SPANS_FIELD]

    @property
    def answer_buttons(self) -> Sequence[Choice]:
        """Marking a word is what gives the answer "marked"."""
        return [choice for choice in super().answer_buttons if choice.value != MARKED]

    @property
    def markable_text(self) -> str:
        """As HTML. A template's loop over the words would be the slowest part of a submit."""
        text = self.passage.text
        words = []
        done = 0
        for start, end in spans.words(text):
            words.append((text[done:start], start, end, text[start:end]))
            done = end
        return format_html_join("", GAP + WORD, words) + format_html(GAP, text[done:])

    @property
    def written_guess(self) -> str:
        return format_spans(self.guess)

    def read(self, posted: FormData) -> FieldValues:
        """Spans are widened to whole words, and the main answer is "marked" exactly when there are any."""
        values = super().read(posted)
        marks = spans.snap(self.passage.text, _parse_all(posted.get(SPANS_FIELD, ())))
        if marks and values.get(MAIN_FIELD) == NOTHING:
            raise InputError(gettext("Words are marked, so the answer cannot be “Nothing here”."))
        if marks:
            values[MAIN_FIELD] = MARKED
            values[SPANS_FIELD] = format_spans(marks)
        elif values.get(MAIN_FIELD) == MARKED:
            del values[MAIN_FIELD]
        return values

    def merge_field(self, name: str, old: list[str], new: list[str], touched: set[str]) -> list[str]:
        """Marks are merged word by word, and `touched` then holds the starts of the words that were changed."""
        if name != SPANS_FIELD:
            return super().merge_field(name, old, new, touched)
        words = spans.words(self.passage.text)
        was_marked = spans.touched(words, _parse_all(old))
        is_marked = spans.touched(words, _parse_all(new))
        merged = []
        for index, (start, _) in enumerate(words):
            merged.append(is_marked[index] if str(start) in touched else was_marked[index])
        return [format_spans(spans.stretches(words, merged))]

    def drop_contradictions(self, merged: dict[str, list[str]]) -> None:
        if any(merged.get(SPANS_FIELD, ())):
            merged.pop(MAIN_FIELD, None)  # Another tab's "nothing here" erases no marks.

    def store_details(self, answer: Answer, values: FieldValues) -> None:
        if answer.question != HIGHLIGHT:
            return
        for start, end in _marks_in(values):
            Span.objects.create(answer=answer, start=start, end=end, text=self.passage.text[start:end])

    def stored_details(self, stored: Page) -> FieldValues:
        marks = list(Span.objects.filter(answer__page=stored).order_by("start").values_list("start", "end"))
        return {SPANS_FIELD: format_spans(marks)} if marks else {}

    def answer_patterns(self, values: FieldValues) -> list[str]:
        marks = f"{values.get(SPANS_FIELD, '')}/{values.get(MAIN_FIELD, '')}"
        return [marks + pattern for pattern in super().answer_patterns(values)]

    def marks_whole_paragraph(self, values: FieldValues) -> bool:
        return spans.is_whole_paragraph(self.passage.text, self.passage.sentences, _marks_in(values))

    def practice_feedback(self, practice: dict[str, Any], values: FieldValues) -> list[PracticeFeedback]:
        other_answers = dict(practice.get("answers", {}))
        other_answers.pop(HIGHLIGHT, None)
        rows = super().practice_feedback({"answers": other_answers}, values)

        given = _marks_in(values)
        expected = self._spans_of_phrases(practice.get("marked", []))
        question = gettext("Which words describe something visible?")
        rows.append(PracticeFeedback(question, self._shown(given), self._shown(expected), _is_close(given, expected)))
        return rows

    def _spans_of_phrases(self, phrases: list[str]) -> list[TextSpan]:
        text = self.passage.text
        found = []
        for phrase in phrases:
            if phrase and phrase in text:
                start = text.index(phrase)
                found.append((start, start + len(phrase)))
        return spans.snap(text, found)

    def _shown(self, marks: list[TextSpan]) -> str:
        return render_to_string("annotation/_marked_text.html", {"parts": spans.split_at(self.passage.text, marks)})


def _parse_all(written: Sequence[str]) -> list[TextSpan]:
    return parse_spans(",".join(written))


def _marks_in(values: FieldValues) -> list[TextSpan]:
    return parse_spans(values.get(SPANS_FIELD, ""))


def _is_close(given: list[TextSpan], expected: list[TextSpan]) -> bool:
    """Every phrase was found, nothing else was marked, and the marks are at most twice as long."""
    found_all = all(spans.touched(expected, given))
    marked_no_others = all(spans.touched(given, expected))
    return found_all and marked_no_others and _length(given) <= 2 * _length(expected)


def _length(marks: list[TextSpan]) -> int:
    return sum(end - start for start, end in marks)

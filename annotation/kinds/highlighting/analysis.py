"""Agreement on highlights, by sentence and by word."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from annotation.kinds.pairs.analysis import PairAnalysis
from annotation.models.answers import Span
from annotation.models.items import Item
from annotation.results.agreement import Judgements
from annotation.results.study import Answers, Study
from annotation.stats.agreement import Labels
from annotation.tasks.questions import HIGHLIGHT, Question
from annotation.tasks.spans import touched, words

Spans = list[tuple[int, int]]


@dataclass(frozen=True)
class _MarkedParagraph:
    item: int
    text: str
    sentences: Spans
    marks: list[tuple[int, Spans]]  # a rater's code, and what they marked


class HighlightingAnalysis(PairAnalysis):
    what_raters_did = "marked the words that describe"
    resampled_units = "the pairs"
    agreement_note = "A sentence counts as marked if any word of it is; whole-paragraph answers are left out."

    def judgements(self, study: Study, question: Question, answers: Answers) -> list[Judgements]:
        if question.key != HIGHLIGHT:
            return super().judgements(study, question, answers)
        paragraphs = _marked_paragraphs(study, answers)
        return [_marked_units(paragraphs, "sentences"), _marked_units(paragraphs, "words")]

    def rater_judgements(self, study: Study, question: Question, answers: Answers) -> list[Judgements]:
        if question.key != HIGHLIGHT:
            return super().rater_judgements(study, question, answers)
        return [_marked_units(_marked_paragraphs(study, answers), "sentences")]


def _marked_paragraphs(study: Study, answers: Answers) -> list[_MarkedParagraph]:
    """The paragraphs that these answers are about, each with every rater's spans."""
    spans_of_page = defaultdict(list)
    spans = Span.objects.filter(answer__campaign__in=study.campaigns)
    for page, start, end in spans.values_list("answer__page", "start", "end"):
        spans_of_page[page].append((start, end))

    marks_of_item = defaultdict(list)
    item_ids = study.column("item", answers).tolist()
    raters = study.column("rater", answers).tolist()
    page_ids = study.column("id", answers).tolist()
    for item, rater, page in zip(item_ids, raters, page_ids, strict=True):
        marks_of_item[item].append((rater, spans_of_page[page]))

    paragraphs = []
    items = Item.objects.filter(campaign__in=study.campaigns).order_by("pk")
    for item, text, sentences in items.values_list("pk", "passage__text", "passage__sentences"):
        if item in marks_of_item:
            paragraphs.append(_MarkedParagraph(item, text, sentences, marks_of_item[item]))
    return paragraphs


def _marked_units(paragraphs: list[_MarkedParagraph], aspect: str) -> Judgements:
    """Whether each rater marked each of the "sentences" or "words". A paragraph's units form a cluster."""
    unit: list[int] = []
    rater: list[int] = []
    marked: list[bool] = []
    item_of_unit: list[int] = []
    for paragraph in paragraphs:
        units = paragraph.sentences if aspect == "sentences" else words(paragraph.text)
        unit_codes = range(len(item_of_unit), len(item_of_unit) + len(units))
        item_of_unit += [paragraph.item] * len(units)
        for code, spans in paragraph.marks:
            unit += unit_codes
            rater += [code] * len(units)
            marked += touched(units, spans)
    labels = Labels(np.array(unit, np.intp), np.array(rater, np.intp), np.array(marked, np.intp))
    scores = np.array(marked, float)
    return Judgements(HIGHLIGHT, aspect, labels, scores=scores, clusters=np.array(item_of_unit, np.intp))

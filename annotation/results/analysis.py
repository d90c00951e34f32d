"""What the results of a kind of task consist of. A kind names its subclass in `TaskKind.analysis`."""

from collections.abc import Callable
from typing import ClassVar

from django.utils.module_loading import import_string

from annotation.results import agreement
from annotation.results.agreement import Judgements
from annotation.results.methods_raters import describe_raters
from annotation.results.study import Answers, Study
from annotation.results.tables import ResultTable
from annotation.results.wording import counted
from annotation.tasks.kind import kind_of
from annotation.tasks.questions import Question

TableMaker = Callable[[Study], ResultTable]


def agreement_table(study: Study) -> ResultTable:
    analysis = analysis_of(study)
    judgements = []
    for question in study.questions:
        judgements += analysis.judgements(study, question, agreement.comparable_answers(study, question))
    return agreement.agreement_table(judgements, analysis.resampled_units, analysis.agreement_note)


def raters_table(study: Study) -> ResultTable:
    analysis = analysis_of(study)
    judgements = []
    for question in study.questions:
        judgements += analysis.rater_judgements(study, question, agreement.comparable_answers(study, question))
    return agreement.raters_table(study, judgements)


class CampaignAnalysis:
    """Agreement on the questions that have choices, each rater against the rest, and a methods paragraph."""

    tables: ClassVar[dict[str, TableMaker]] = {"agreement": agreement_table, "raters": raters_table}
    resampled_units = "the pictures"
    agreement_note = "Answers without a score, such as “undecided”, and repeated pages are left out."

    def judgements(self, study: Study, question: Question, answers: Answers) -> list[Judgements]:
        """What raters can agree on in their answers to this question. Each is a row of the table of agreement."""
        return agreement.choice_judgements(study, question, answers)

    def rater_judgements(self, study: Study, question: Question, answers: Answers) -> list[Judgements]:
        """The judgements on which each rater is set beside the rest. Those without scores are ignored."""
        return self.judgements(study, question, answers)

    def describe_design(self, study: Study) -> list[str]:
        """The first sentences of the methods paragraph: who judged what."""
        items = counted(study.size["items"], kind_of(study.campaign).item_noun)
        judgements = counted(study.size["pages"], "judgement")
        return [f"In all, {describe_raters(study)} judged {items} ({judgements})."]

    def describe_tests(self, study: Study) -> list[str]:
        """The sentences of the methods paragraph on scores and tests, if the kind has any."""
        return []


def analysis_of(study: Study) -> CampaignAnalysis:
    return import_string(kind_of(study.campaign).analysis)()

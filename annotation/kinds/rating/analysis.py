from typing import ClassVar

from annotation.kinds.rating import methods
from annotation.results import budgets, comparison, figures, pictures
from annotation.results.analysis import CampaignAnalysis, TableMaker, agreement_table, raters_table
from annotation.results.files import get_table
from annotation.results.study import Study


class RatingAnalysis(CampaignAnalysis):
    """Adds the comparison of systems and the paper's figures."""

    tables: ClassVar[dict[str, TableMaker]] = {
        "ordering": comparison.ordering_table,
        "comparison": comparison.comparison_table,
        "sections": comparison.sections_table,
        "budgets": budgets.budgets_table,
        "position": figures.position_table,
        "order": figures.order_table,
        "distribution": figures.distribution_table,
        "types": figures.type_table,
        "agreement": agreement_table,
        "raters": raters_table,
        "pictures": pictures.pictures_table,
    }
    agreement_note = (
        f"{CampaignAnalysis.agreement_note} In the short protocol, a shared answer counts once "
        "and an implied one not at all."
    )

    def describe_design(self, study: Study) -> list[str]:
        return methods.design(study) + methods.presentation(study)

    def describe_tests(self, study: Study) -> list[str]:
        sentences = [methods.scoring(study), *methods.tests(study)]
        short, paper = methods.pages_by_protocol(study)
        if paper and short:
            sentences.append("Only the paper's protocol shows the systems in an order, so only its pages test that.")
        if paper:
            sentences.append(figures.order_verdict(get_table(study, "order")))
        return sentences

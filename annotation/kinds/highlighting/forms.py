from typing import Any

from annotation.campaigns.wording_forms import PracticeForm, WordingField
from annotation.kinds.highlighting.page import MARKED, NOTHING
from annotation.tasks.questions import HIGHLIGHT, Question


class HighlightingPracticeForm(PracticeForm):
    """The right answer to the main question is a list of phrases to mark."""

    def add_answer_fields(self, questions: list[Question], practice: dict[str, Any]) -> None:
        others = [question for question in questions if question.key != HIGHLIGHT]
        super().add_answer_fields(others, practice)
        self.fields["marked"] = WordingField(3, label="Words to mark", help_text="One phrase of the text per line.")
        self.initial["marked"] = "\n".join(practice.get("marked", []))

    def practice(self) -> dict[str, Any]:
        phrases = [line.strip() for line in self.cleaned_data["marked"].splitlines() if line.strip()]
        practice = super().practice()
        practice["marked"] = phrases
        practice["answers"][HIGHLIGHT] = MARKED if phrases else NOTHING
        return practice

"""How far a judge has come."""

from dataclasses import dataclass

from annotation.judges.asking import NO_ANSWER
from annotation.models.judges import Judge, JudgePicture, JudgeReply


@dataclass(frozen=True)
class JudgeStatus:
    sections: int
    finished_sections: int
    pictures: int  # each different picture in a subsection once
    answered: int
    unanswered: int  # questions whose reply could not be used

    @property
    def is_finished(self) -> bool:
        return self.finished_sections == self.sections

    def __str__(self) -> str:
        words = f"Sections judged: {self.finished_sections:,} of {self.sections:,}. Answers: {self.answered:,}."
        if self.unanswered:
            words += f" Questions without a usable answer: {self.unanswered:,}."
        return words


def status_of(judge: Judge) -> JudgeStatus:
    replies = JudgeReply.objects.filter(section__judge=judge)
    pictures = JudgePicture.objects.filter(section__judge=judge).values("section", "subsection", "image")
    return JudgeStatus(
        sections=judge.sections.count(),
        finished_sections=judge.sections.filter(finished=True).count(),
        pictures=pictures.distinct().count(),
        answered=replies.exclude(value=NO_ANSWER).count(),
        unanswered=replies.filter(value=NO_ANSWER).count(),
    )

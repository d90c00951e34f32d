"""What the methods paragraph says about model judges. Every judge is named, so that none is tried in silence."""

from annotation.judges.assisted import assisted_table
from annotation.judges.status import status_of
from annotation.models.judges import Judge
from annotation.results.study import Study
from annotation.results.wording import counted, listing


def about_judges(study: Study) -> list[str]:
    """Sentences, or none if the campaign has no judge."""
    judges = list(study.campaign.judges.order_by("pk"))
    if not judges:
        return []
    described = listing([_describe(judge) for judge in judges])
    sentences = [
        f"Apart from the raters, we added {counted(len(judges), 'model judge')}: {described}.",
        "No answer of a model counted as a rater's, or entered the figures above.",
    ]
    assisting = {row["judge"] for row in assisted_table(study, judges).rows if "assisted_p" in row}
    if assisting:
        names = listing([f"“{name}”" for name in sorted(assisting)])
        sentences.append(
            "As a secondary analysis, we computed prediction-powered intervals "
            f"from the further sections of {names}, which no person rated."
        )
    return sentences


def _describe(judge: Judge) -> str:
    status = status_of(judge)
    facts = [judge.model] if judge.model else []
    facts.append("asked blind by Enrich" if judge.address else "answers uploaded")
    facts.append(f"{status.finished_sections:,} of {counted(status.sections, 'section')} judged")
    if status.unanswered:
        facts.append(f"{counted(status.unanswered, 'question')} without a usable answer")
    return f"“{judge.name}” ({'; '.join(facts)})"

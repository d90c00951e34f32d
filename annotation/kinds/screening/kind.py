from pathlib import Path

from annotation.tasks.kind import TaskKind


class Screening(TaskKind):
    item_noun = "pair"
    prolific_name = "Match pictures with paragraphs"
    prolific_description = "Decide quickly whether a paragraph mentions what a picture shows."
    wording_file = Path(__file__).with_name("wording.toml")
    analysis = "annotation.kinds.screening.analysis.ScreeningAnalysis"

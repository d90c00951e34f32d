from pathlib import Path

from annotation.tasks.kind import TaskKind


class Rating(TaskKind):
    item_noun = "section"
    prolific_name = "Rate pictures for a textbook"
    prolific_description = "Read part of a textbook and judge how well pictures fit it."
    wording_file = Path(__file__).with_name("wording.toml")
    analysis = "annotation.kinds.rating.analysis.RatingAnalysis"
    compares_systems = True

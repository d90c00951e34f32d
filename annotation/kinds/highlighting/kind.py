from pathlib import Path

from annotation.tasks.kind import TaskKind


class Highlighting(TaskKind):
    item_noun = "pair"
    prolific_name = "Mark the words that describe a picture"
    prolific_description = "Highlight the words that describe what you can see."
    wording_file = Path(__file__).with_name("wording.toml")
    analysis = "annotation.kinds.highlighting.analysis.HighlightingAnalysis"

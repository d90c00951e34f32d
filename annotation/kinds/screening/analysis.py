from annotation.kinds.pairs.analysis import PairAnalysis


class ScreeningAnalysis(PairAnalysis):
    what_raters_did = "judged whether the text refers to"

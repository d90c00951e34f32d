from annotation.results.analysis import CampaignAnalysis
from annotation.results.methods_raters import describe_raters
from annotation.results.study import Study
from annotation.results.wording import counted


class PairAnalysis(CampaignAnalysis):
    """The results of a kind whose item is one paragraph and one picture."""

    what_raters_did: str  # followed by "something visible in the picture"

    def describe_design(self, study: Study) -> list[str]:
        pairs = counted(study.size["items"], "paragraph-picture pair")
        judgements = counted(study.size["pages"], "judgement")
        task = f"{self.what_raters_did} something visible in the picture"
        sentences = [f"In all, {describe_raters(study)} {task}, for {pairs} ({judgements})."]
        whole = int(study.pages["whole_paragraph"].sum())
        if whole:
            sentences.append(f"Agreement leaves out {counted(whole, 'judgement')} that marked the whole paragraph.")
        return sentences

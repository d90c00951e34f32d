import pytest

from retrieval.models.evaluations import Evaluation
from retrieval.ranking.verdicts import evaluation_verdict


def row(method, gain, baseline=False, encoder="tiny"):
    return {"method": method, "encoder": encoder, "baseline": baseline, "gain": gain, "p_at_1": [30 + gain[0], 0, 99]}


BASELINE = row("phrases", [0, 0, 0], baseline=True)


@pytest.mark.parametrize(
    ("gain", "sections", "words"),
    [
        ([8, 2, 14], 10, "Enrich finds the authors' pictures more often than Phrases."),
        ([-8, -14, -2], 10, "Phrases finds the authors' pictures more often than Enrich."),
        ([8, 0, 14], 10, "Enrich is ahead of Phrases, but its lead is within the noise."),
        ([-1, -4, 2], 10, "Phrases is ahead of Enrich, but its lead is within the noise."),
        ([0, 0, 0], 10, "Enrich and Phrases are level, within the noise."),
        ([8, 2, 14], 9, "Too few sections to tell which method is better."),
        ([8, None, None], 1, "Too few sections to tell which method is better."),
    ],
)
def test_the_verdict_follows_the_paired_interval(gain, sections, words):
    evaluation = Evaluation(sections=sections, rows=[BASELINE, row("enrich", gain)])
    assert evaluation_verdict(evaluation).main == words


def test_the_best_row_leads_and_encoders_tell_rows_apart():
    rows = [BASELINE, row("concepts", [-3, -7, 1]), row("phrases", [5, 1, 9], encoder="tuned")]
    verdict = evaluation_verdict(Evaluation(sections=20, rows=rows))
    assert [lead.figures() for lead in verdict.leads] == [
        "Phrases with tuned against Phrases with tiny: +5.0 points (95% interval +1.0 to +9.0), a clear gap.",
        "Concepts with tiny against Phrases with tiny: −3.0 points (95% interval −7.0 to +1.0), within the noise.",
    ]
    assert "nothing to compare" in evaluation_verdict(Evaluation(sections=20, rows=[BASELINE])).explanation

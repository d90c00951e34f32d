import pytest

from retrieval.models.training import Training
from retrieval.training.verdicts import overall_verdict, training_verdict


@pytest.mark.parametrize(
    ("low", "high", "opening"),
    [(0.1, 3, "Better than"), (-3.3, 0.6, "No clear difference"), (-3, -1, "Worse than"), (None, None, "Too few")],
)
def test_the_verdict_follows_the_interval(low, high, opening):
    training = Training(name="Tuned", effect=[{"metric": "p_at_1", "change": 0.2, "low": low, "high": high}])
    assert training_verdict(training).startswith(opening)
    assert ("Tuned" in overall_verdict([], [training, Training()])) == (opening == "Better than")

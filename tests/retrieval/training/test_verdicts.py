import pytest

from retrieval.models.training import Training
from retrieval.training.verdicts import overall_verdict, training_verdict


@pytest.mark.parametrize(
    ("low", "high", "size", "opening"),
    [
        (0.1, 3, {"sections": 10}, "Better than"),
        (0.1, 3, {}, "Better than"),
        (0.1, 3, {"sections": 2}, "Too few"),
        (0.1, 3, {"subsections": 9}, "Too few"),
        (-3.3, 0.6, {"sections": 10}, "No clear difference"),
        (-3, -1, {"sections": 10}, "Worse than"),
        (None, None, {}, "Too few"),
    ],
)
def test_the_verdict_follows_the_interval(low, high, size, opening):
    row = {"metric": "p_at_1", "after": 40.0, "change": 0.2, "low": low, "high": high, "subsections": 30} | size
    training = Training(name="Tuned", effect=[row])
    assert training_verdict(training).startswith(opening)
    assert ("Tuned" in overall_verdict([], [training, Training()])) == (opening == "Better than")

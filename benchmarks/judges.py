"""False verdicts with a useless or biased model judge, and the people's sections that a good one saves.

    python -m benchmarks.judges [--studies N]

Everything is simulated, with a fixed seed. A person's gap between two systems on a section is the sum of the
section's true gap, their own taste and noise. Judges see the true gap, or do not.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annotation.stats.pages import Floats, Pages
from annotation.stats.prediction_powered import assisted_test
from annotation.stats.sequential import Looks, allow_for_looks
from annotation.stats.ttests import ALPHA, SectionTest, mean_test, section_test

SECTION_SPREAD = 0.4
TASTE_SPREAD = 0.1
NOISE_SPREAD = 0.2
GAP_SPREAD = float(np.linalg.norm([SECTION_SPREAD, TASTE_SPREAD, NOISE_SPREAD]))
FURTHER_PER_RATED = 10
AT_THE_END = Looks(progress=1, widest_gap=2)
TESTS = ("people", "assisted", "assisted_allowing_for_looks", "judge_alone")

Judge = Callable[[Floats, np.random.Generator], Floats]  # from the sections' true gaps to the judge's


@dataclass(frozen=True)
class Design:
    sections: int
    sections_per_rater: int


def correlated(correlation: float, bias: float = 0.0) -> Judge:
    """A judge whose gaps have this correlation with one person's, and lean towards the first system by `bias`."""
    with_truth = correlation * GAP_SPREAD / SECTION_SPREAD

    def judge(truth: Floats, rng: np.random.Generator) -> Floats:
        noise = rng.normal(0, SECTION_SPREAD, len(truth))
        return with_truth * truth + np.sqrt(1 - with_truth**2) * noise + bias

    return judge


def sometimes_smitten(truth: Floats, rng: np.random.Generator) -> Floats:
    """A good judge that gives the first system the whole scale in one section of ten."""
    return np.where(rng.random(len(truth)) < 0.1, 2.0, correlated(0.8)(truth, rng))


def never_against(truth: Floats, rng: np.random.Generator) -> Floats:
    """A good judge that never lets the first system lose."""
    return np.maximum(correlated(0.8)(truth, rng), 0)


JUDGES = {
    "useless": correlated(0),
    "useless, biased by 0.5": correlated(0, bias=0.5),
    "correlation 0.8, biased by 0.5": correlated(0.8, bias=0.5),
    "biased in a tenth of sections": sometimes_smitten,
    "never lets one system lose": never_against,
}
DESIGNS = (Design(10, 1), Design(20, 1), Design(60, 1), Design(20, 4), Design(60, 6))


def simulate(
    design: Design, judge: Judge, gap: float, rng: np.random.Generator
) -> tuple[SectionTest, SectionTest, Floats]:
    """One study: people's test, the assisted test, and the judge's own gaps."""
    rated = design.sections
    truth = rng.normal(gap, SECTION_SPREAD, rated * (1 + FURTHER_PER_RATED))
    section = np.arange(rated)
    rater = section // design.sections_per_rater
    taste = rng.normal(0, TASTE_SPREAD, rater.max() + 1)
    gaps = truth[:rated] + taste[rater] + rng.normal(0, NOISE_SPREAD, rated)
    pages = Pages(
        score=np.concatenate([gaps, np.zeros(rated)]),
        system=np.repeat([0, 1], rated),
        section=np.tile(section, 2),
        rater=np.tile(rater, 2),
        position=np.ones(2 * rated, np.intp),
    )
    judged = judge(truth, rng)
    return section_test(pages, 0, 1), assisted_test(pages, 0, 1, judged[:rated], judged[rated:]).test, judged


def false_verdicts(design: Design, judge: Judge, studies: int) -> dict[str, float]:
    """Where the systems are equal, the share of studies in which each of the `TESTS` gives a verdict."""
    rng = np.random.default_rng(0)
    p_values = []
    for _ in range(studies):
        people, assisted, judged = simulate(design, judge, 0.0, rng)
        tests = (people, assisted, allow_for_looks(assisted, AT_THE_END), mean_test(judged))
        p_values.append([test.p_two_sided for test in tests])
    shares = (np.array(p_values) < ALPHA).mean(axis=0)
    return dict(zip(TESTS, shares.tolist(), strict=True))


def saving(design: Design, judge: Judge, studies: int) -> float:
    """One minus the ratio of squared widths: about the share of people's sections saved for an equal interval."""
    rng = np.random.default_rng(1)
    widths = []
    for _ in range(studies):
        people, assisted, _ = simulate(design, judge, 0.2, rng)
        widths.append([np.ptp(people.interval()), np.ptp(assisted.interval())])
    alone, with_judge = np.square(widths).mean(axis=0)
    return float(1 - with_judge / alone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=10_000)
    studies = parser.parse_args().studies

    print("judge,sections,sections_per_rater", *TESTS, sep=",")
    for name, judge in JUDGES.items():
        for design in DESIGNS:
            shares = ",".join(f"{share:.4f}" for share in false_verdicts(design, judge, studies).values())
            print(f'"{name}",{design.sections},{design.sections_per_rater},{shares}', flush=True)

    print("\ncorrelation,sections,sections_per_rater,saved")
    for correlation in (0, 0.5, 0.8):
        for design in DESIGNS:
            saved = saving(design, correlated(correlation), studies // 5)
            print(f"{correlation},{design.sections},{design.sections_per_rater},{saved:.3f}", flush=True)


if __name__ == "__main__":
    main()

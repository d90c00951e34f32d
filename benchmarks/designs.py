"""What 80% power costs with the proposed design, against four raters a section in the paper's protocol.

Run with `python -m benchmarks.designs [--campaigns N]`.
"""

import tomllib
from math import ceil, comb, hypot, sqrt
from pathlib import Path

import numpy as np
from statsmodels.stats.power import TTestPower

from annotation.rating.short_protocol import (
    RELEVANT_SHARE,
    SECONDS_PER_ANSWER,
    WORDS_PER_MINUTE,
    Placed,
    paper_answer_count,
    plan_section,
)
from annotation.stats.planning import MOST_SECTIONS, Design
from annotation.stats.proposing import Options, cheapest_design
from annotation.stats.sequential import Looks
from annotation.stats.ttests import ALPHA
from annotation.tasks.questions import parse_questions
from benchmarks.simulated_ratings import (
    PAPER_SPREAD,
    SCALE_LENGTH,
    SYSTEMS,
    calibrate,
    measure,
    power_of,
    real_sections,
    who_shows_what,
)
from benchmarks.tools import option_parser, print_header, print_row

GAP = 0.2
POWER = 0.8
USUAL_RATERS = 4
WORDING = Path(__file__).parents[1] / "annotation/kinds/rating/wording.toml"


def work_of_task(sections, *, is_short):
    """The mean answers, minutes of reading and minutes of rating."""
    questions = parse_questions(tomllib.loads(WORDING.read_text("utf-8"))["questions"])
    counts = []
    for section in sections:
        pictures = {}
        for system, own in section["systems"].items():
            pictures[system] = [Placed(subsection, str(picture)) for subsection, picture in own]
        if is_short:
            counts.append(plan_section(pictures, questions).answer_count(RELEVANT_SHARE))
        else:
            counts.append(paper_answer_count(pictures, questions))
    answers = np.mean(counts)
    words = np.mean([section["words"] for section in sections])
    return np.array([answers, words / WORDS_PER_MINUTE, answers * SECONDS_PER_ANSWER / 60])


def usual_design():
    """Just enough sections for the plain test, by statsmodels."""
    spread = hypot(PAPER_SPREAD.section, PAPER_SPREAD.noise / sqrt(USUAL_RATERS))
    sections = TTestPower().solve_power(GAP / spread, alpha=ALPHA / comb(len(SYSTEMS), 2), power=POWER)
    return Design(ceil(sections), USUAL_RATERS)


def proposed_design():
    """Every person does one section for the same pay, so the cheapest design has the fewest people."""
    options = Options(0, MOST_SECTIONS, len(SYSTEMS), sections_per_rater=1, cost=lambda design: design.raters)
    return cheapest_design(options, PAPER_SPREAD, GAP, POWER)


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--campaigns", type=int, default=4000)
    count = parser.parse_args().campaigns

    sections = real_sections()
    world = calibrate(who_shows_what(sections), GAP, sections=40_000)
    gap, spread = measure(world, sections=100_000, seed=1)
    print(f"Simulated gap {gap:.3f}; spread {spread.section:.3f} between sections, {spread.noise:.3f} between raters\n")

    paper = work_of_task(sections, is_short=False)
    short = work_of_task(sections, is_short=True)
    usual = usual_design()
    proposed = proposed_design()
    usual_power = power_of(world, usual, None, count)
    proposed_power = power_of(world, proposed, Looks(1, SCALE_LENGTH), count)
    baseline = paper * usual.tasks
    print_header("Design", "Sections", "Tasks", "Power", "Answers", "Reading", "Rating", "Of answers", "Of minutes")
    for name, design, work, power in [
        ("Four raters, the paper's protocol", usual, paper, usual_power),
        ("Proposed, the paper's protocol", proposed, paper, proposed_power),
        ("Proposed, the short protocol", proposed, short, proposed_power),
    ]:
        totals = work * design.tasks
        shares = [totals[0] / baseline[0], totals[1:].sum() / baseline[1:].sum()]
        cells = [f"{total:,.0f}" for total in totals] + [f"{share:.1%}" for share in shares]
        print_row(name, design.sections, design.tasks, f"{power:.1%}", *cells)


if __name__ == "__main__":
    main()

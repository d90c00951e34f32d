"""What 80% power costs with the proposed design, against four raters a section in the paper's protocol.

Run with `python -m benchmarks.designs [--campaigns N]`.
"""

from math import ceil, comb, hypot, sqrt

import numpy as np
from statsmodels.stats.power import TTestPower

from benchmarks.protocols import ASKED, rated_sections

# isort: split
from annotation.rating.short_protocol import (
    RELEVANT_SHARE,
    SECONDS_PER_ANSWER,
    WORDS_PER_MINUTE,
    Placed,
    paper_answer_count,
    plan_section,
)
from annotation.results.proposal import Goal, Prices, propose
from annotation.stats.planning import MOST_SECTIONS, Design
from annotation.stats.sequential import Looks
from annotation.stats.ttests import ALPHA
from annotation.tasks.design import Workload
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

GOAL = Goal(difference=0.2, power=0.8, budget=0)
USUAL_RATERS = 4


def papers_sections():
    """Those that its raters rated, in the form of `real_sections`. Their text was not released."""
    by_name = {name: pictures for name, pictures, _ in rated_sections()}
    return [{"words": 0, "systems": pictures} for pictures in by_name.values()]


def workload(sections, *, is_short):
    counts = []
    for section in sections:
        pictures = {}
        for system, own in section["systems"].items():
            pictures[system] = [Placed(subsection, str(picture)) for subsection, picture in own]
        if is_short:
            counts.append(plan_section(pictures, ASKED).answer_count(RELEVANT_SHARE))
        else:
            counts.append(paper_answer_count(pictures, ASKED))
    answers = float(np.mean(counts))
    words = float(np.mean([section["words"] for section in sections]))
    return Workload(MOST_SECTIONS, len(SYSTEMS), answers, words / WORDS_PER_MINUTE, answers * SECONDS_PER_ANSWER / 60)


def usual_design():
    """Just enough sections for the plain test, by statsmodels."""
    spread = hypot(PAPER_SPREAD.section, PAPER_SPREAD.noise / sqrt(USUAL_RATERS))
    alpha = ALPHA / comb(len(SYSTEMS), 2)
    sections = TTestPower().solve_power(GOAL.difference / spread, alpha=alpha, power=GOAL.power)
    return Design(ceil(sections), USUAL_RATERS)


def proposed_design(work):
    prices = Prices(work, reward=0, hourly_pay=9, fee=0, currency="GBP")
    proposal = propose(GOAL, PAPER_SPREAD, prices, sections_per_rater=1)
    return Design(proposal.section_sample, proposal.raters_per_item, overlap=proposal.overlap)


def totals(design, work):
    """Answers, and the minutes of reading and of rating."""
    return np.array([work.answers, work.reading_minutes, work.rating_minutes]) * design.tasks


def report(title, sections, count):
    world = calibrate(who_shows_what(sections), GOAL.difference, sections=20_000)
    gap, spread = measure(world, sections=40_000, seed=1)
    print(f"\n{title}: {len(sections)} sections; gap {gap:.3f}, spreads {spread.section:.3f} and {spread.noise:.3f}\n")
    paper = workload(sections, is_short=False)
    short = workload(sections, is_short=True)
    usual = usual_design()
    proposed = proposed_design(short)
    usual_power = power_of(world, usual, None, count)
    proposed_power = power_of(world, proposed, Looks(1, SCALE_LENGTH), count)

    baseline = totals(usual, paper)
    print_header("Design", "Sections", "Tasks", "Power", "Answers", "Reading", "Rating", "Of answers", "Of minutes")
    for name, design, work, power in [
        ("Four raters, the paper's protocol", usual, paper, usual_power),
        ("Proposed, the paper's protocol", proposed, paper, proposed_power),
        ("Proposed, the short protocol", proposed, short, proposed_power),
    ]:
        figures = totals(design, work)
        shares = [figures[0] / baseline[0], figures[1:].sum() / baseline[1:].sum()]
        cells = [f"{figure:,.0f}" for figure in figures] + [f"{share:.1%}" for share in shares]
        print_row(name, design.sections, design.tasks, f"{power:.1%}", *cells)


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--campaigns", type=int, default=2000)
    count = parser.parse_args().campaigns
    report("Run here", real_sections(), count)
    report("The paper's", papers_sections(), count)


if __name__ == "__main__":
    main()

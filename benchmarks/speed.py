"""Enrich beside Label Studio and Potato, on the same tasks in the same run. Prints their table in docs/benchmarks.md.

python -m benchmarks.speed --potato VENV --label-studio VENV
"""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.peers.enrich import Enrich
from benchmarks.peers.label_studio import LabelStudio
from benchmarks.peers.measuring import asset_bytes, cpu_of, memory_of
from benchmarks.peers.potato import Potato
from tests.deployment import Deployment

TASKS, WARM_UP, TURNS, ROUNDS_A_TURN = 10_000, 10, 4, 50
ROUNDS = TURNS * ROUNDS_A_TURN


def row(measure, unit, ours, potato=None, studio=None):
    def cell(value):
        return "" if value is None else f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f} {unit}"

    peers = [cell(value) + (f" ({value / ours:,.1f}×)" if value else "") for value in (potato, studio)]
    print(f"| {measure} | {cell(ours)} | {peers[0]} | {peers[1]} |", flush=True)


def milliseconds_a_round(*contestants):
    """Each contestant is a tool and its round. They take turns, so that a busy machine slows them alike."""
    seconds = [0.0] * len(contestants)
    for turn in range(TURNS + 1):
        for n, (tool, one_round) in enumerate(contestants):
            rounds = range(ROUNDS_A_TURN if turn else WARM_UP)
            spent = cpu_of(tool.server, lambda: [one_round() for _ in rounds])  # noqa: B023
            seconds[n] += spent if turn else 0
    return [1000 * each / ROUNDS for each in seconds]


def export_seconds(tool, expected):
    rows = []
    seconds = cpu_of(tool.server, lambda: rows.append(tool.export()))
    assert rows == [expected], f"{type(tool).__name__} exported {rows} rows"
    return seconds


def compare(small, large, potato, studio, many):
    print("| | Enrich | Potato | Label Studio |\n|---|--:|--:|--:|")
    row(f"Creating {TASKS:,} tasks, CPU", "s", small.create(TASKS), studio=studio.create(TASKS))
    row("Memory of the web process that made them", "MiB", memory_of(small.server), studio=memory_of(studio.server))
    large.create_large(many)
    large.answer_first(many - TASKS)  # A search that walked over finished work would show here.
    small.join()
    large.join()
    time.sleep(10)  # Their job runners are still starting.

    tools = (small, potato, studio, large)
    *usual, at_scale = milliseconds_a_round(*((tool, tool.round) for tool in tools))
    assert [tool.stored() for tool in tools] == [WARM_UP + ROUNDS] * 4, "A tool did not store its answers"
    row(f"Next task + submit at {TASKS:,} tasks, CPU", "ms", *usual)
    row(f"The same at {many:,} tasks", "ms", at_scale)
    row("The same with the picture and one autosave", "ms", *milliseconds_a_round((small, small.full_round)))
    row("Memory of the web process after the rounds", "MiB", *(memory_of(tool.server) for tool in tools[:3]))
    row("JS + CSS of a task's page", "kB", *(asset_bytes(tool.open_task) / 1000 for tool in tools[:3]))

    for tool, tasks in ((small, TASKS), (large, many)):
        tool.leave()
        tool.answer_first(tasks)
    studio.create_answered(TASKS)
    row(f"CSV of {TASKS:,} annotations, CPU", "s", export_seconds(small, TASKS), studio=export_seconds(studio, TASKS))
    row(f"CSV of {many:,} annotations, CPU", "s", export_seconds(large, many))
    row(f"Peak memory while exporting {TASKS:,}", "MiB", small.peak)
    row(f"Peak memory while exporting {many:,}", "MiB", large.peak)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--potato", type=Path, required=True, help="a virtual environment with potato-annotation")
    parser.add_argument("--label-studio", type=Path, required=True, help="one with label-studio")
    parser.add_argument("--many", type=int, default=1_000_000, help="the size of the large campaign")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        print("Starting the servers", file=sys.stderr)
        small, large = (Enrich(stack.enter_context(Deployment(folder / name))) for name in ("small", "large"))
        potato = Potato(options.potato.resolve(), folder / "potato", TASKS, stack)
        studio = LabelStudio(options.label_studio.resolve(), folder / "label-studio", stack)
        compare(small, large, potato, studio, options.many)


if __name__ == "__main__":
    main()

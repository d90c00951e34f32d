"""The frozen setting with the real encoder, from stored vectors, and its effect on books that it has not seen.

python -m benchmarks.training
python -m benchmarks.training --tune --learning-rate 1e-3    # tested on a tuning book instead
"""

import argparse
import time

from benchmarks.openstax_books import TEST, TUNING, load_books

# isort: split
from enrich_site.accounts.people import ensure_owner
from enrich_site.progress import TerminalProgress
from retrieval.training.job import train
from retrieval.training.trainings import delete_training, start_training


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--learning-rate", type=float)
    options = parser.parse_args()
    learned, tested = (TUNING[::2], TUNING[1:2]) if options.tune else (TUNING, TEST)
    books = load_books(learned), load_books(tested)
    training = start_training(ensure_owner(), "frozen", *books, learning_rate=options.learning_rate)
    started = time.process_time()
    train(TerminalProgress(), training.pk)
    training.refresh_from_db()
    (_, first), (steps, last), sizes = training.curve[0], training.curve[-1], training.effect[0]
    print(f"Loss {first:.2f} to {last:.2f} in {steps} steps; {time.process_time() - started:.0f} CPU s in all")
    print(f"{sizes['subsections']} subsections, {sizes['pictures']} pictures")
    print("| Metric | Before | After | Change |\n|---|---|---|---|")
    for row in training.effect:
        print("| {metric} | {before:.1f} | {after:.1f} | {change:+.1f} [{low:+.1f}, {high:+.1f}] |".format(**row))
    delete_training(training)


if __name__ == "__main__":
    main()

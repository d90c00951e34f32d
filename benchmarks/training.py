"""The frozen setting with the real encoder, from stored vectors, and its effect on books that it has not seen.

python -m benchmarks.training
python -m benchmarks.training --tune --learning-rate 1e-3    # tested on a tuning book instead
"""

from benchmarks.openstax_books import TEST, TUNING, load_books
from benchmarks.tools import cpu_timer, option_parser, print_header, print_row

# isort: split
from enrich_site.accounts.people import ensure_owner
from enrich_site.progress import TerminalProgress
from retrieval.training.deleting import delete_training
from retrieval.training.jobs import queue_training, train


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--learning-rate", type=float)
    options = parser.parse_args()
    learned = load_books(TUNING[::2] if options.tune else TUNING)
    tested = load_books(TUNING[1:2] if options.tune else TEST)
    training = queue_training(ensure_owner(), "frozen", learned, tested, learning_rate=options.learning_rate)
    with cpu_timer() as spent:
        train(TerminalProgress(), training_id=training.pk)
    training.refresh_from_db()
    _, first_loss = training.curve[0]
    steps, last_loss = training.curve[-1]
    sizes = training.effect[0]
    print(f"Loss {first_loss:.2f} to {last_loss:.2f} in {steps} steps; {spent.seconds:.0f} CPU s in all")
    print(f"{sizes['subsections']} subsections, {sizes['pictures']} pictures")
    print_header("Metric", "Before", "After", "Change")
    for row in training.effect:
        change = f"{row['change']:+.1f} [{row['low']:+.1f}, {row['high']:+.1f}]"
        print_row(row["metric"], f"{row['before']:.1f}", f"{row['after']:.1f}", change)
    delete_training(training, ensure_owner())


if __name__ == "__main__":
    main()

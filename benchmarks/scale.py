"""Every page, endpoint and command, with one book or with 35 books and 312,000 pictures, the slowest first.

python -m benchmarks.scale small|large FOLDER [--only REGEX]

The data is built in FOLDER once, and used again by later runs.
"""

import os
import sys
from pathlib import Path

from benchmarks.tools import option_parser, print_header, print_row

SIZES = {"small": (1, 1000), "large": (35, 312_000)}  # books, pictures


def measure(size, only):
    """Call it once the environment is set: these imports start Django."""
    from benchmarks.scale_data import build, is_built
    from benchmarks.scale_timing import time_commands, time_requests

    if not is_built():
        build(*SIZES[size])
        sys.exit("The data is built. Run the same command again to measure, in a process with nothing loaded.")
    timings = []
    try:
        time_commands(timings, only)
        time_requests(timings, only)
    finally:
        print_header("CPU s", "", "Queries", "Longest write, CPU s", "Peak memory, MB")
        for timing in sorted(timings, key=lambda timing: -timing.seconds):
            print_row(f"{timing.seconds:.2f}", timing.name, timing.queries, timing.longest_write, timing.memory)


def main():
    parser = option_parser(__doc__)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="such as '^enrich' or 'GET /pictures'")
    options = parser.parse_args()
    folder = options.folder.resolve()
    os.environ.update(
        ENRICH_BENCHMARK_DIR=str(folder / options.size),
        ENRICH_ENCODER=str(folder / "encoder"),
        ENRICH_SENTENCE_ENCODER=str(folder / "sentences"),
        ENRICH_PUBLIC_URL="",
        ENRICH_LOG_LEVEL="error",
        ENRICH_READ_PICTURE_TEXT="false",
        OMP_NUM_THREADS="1",
    )
    measure(options.size, options.only)


if __name__ == "__main__":
    main()

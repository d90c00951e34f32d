"""The CPU time of reading the text in a sample of the OpenStax figures, a large picture and a page of small print."""

import csv
import random
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from benchmarks.tools import SHARED, option_parser, start_django

OPENSTAX = SHARED / "data/openstax"
SAMPLE = 40
LARGE = (1200, 1600)
SENTENCE = "The membrane of the cell lets water through but keeps the larger molecules inside. "


def figures():
    with (OPENSTAX / "bank.csv").open(encoding="utf-8") as table:
        rows = random.Random(0).sample(list(csv.DictReader(table)), SAMPLE)
    return [Image.open(OPENSTAX / row["file"]).convert("RGB") for row in rows]


def printed_page():
    page = Image.new("RGB", LARGE, "white")
    for top in range(10, page.height - 20, 22):
        ImageDraw.Draw(page).text((20, top), 2 * SENTENCE, "black", ImageFont.load_default(15))
    return page


def measure():
    """Call it once Django has started."""
    from retrieval.picture_text.reader import load_engine, read_lines

    load_engine()
    cases = {"figure": figures(), "large and blank": [Image.new("RGB", LARGE)], "page": [printed_page()]}
    for name, pictures in cases.items():
        started = time.process_time()
        for picture in pictures:
            read_lines(picture)
        print(f"{name}: {(time.process_time() - started) / len(pictures):.3f} CPU s")


if __name__ == "__main__":
    option_parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        start_django(Path(folder))
        measure()

"""How often a real description gives a caption to print, and how often its language is told.

python -m benchmarks.printed_captions            the table
python -m benchmarks.printed_captions --sample   the results that were read, with their sources
"""

import random

from benchmarks.tools import SHARED, option_parser, print_header, print_row, read_rows
from retrieval.text.picture_words import words_to_print

# Each bank's table, its language, and another.
BANKS = {
    "OpenStax alt texts": ("openstax/bank-described.csv", "en", "es"),
    "Wikimedia captions": ("web-bench/bank-described.csv", "en", "es"),
    "Spanish alt texts": ("spanish-bench/bank-es.csv", "es", "en"),
}
READ_OF_EACH = 22


def descriptions_in(table):
    return [row["caption"] for row in read_rows(SHARED / "data" / table)]


def print_table():
    print_header("Bank", "Descriptions", "With a caption", "Marked as foreign in their own language", "In the other")
    for name, (table, language, other) in BANKS.items():
        descriptions = descriptions_in(table)
        at_home = [words_to_print(text, "", language) for text in descriptions]
        abroad = [words_to_print(text, "", other) for text in descriptions]
        captioned = sum(bool(words.caption) for words in at_home) / len(descriptions)
        wrongly_marked = sum(bool(words.foreign_language) for words in at_home)
        marked = sum(bool(words.foreign_language) for words in abroad) / len(descriptions)
        print_row(name, f"{len(descriptions):,}", f"{captioned:.0%}", wrongly_marked, f"{marked:.0%}")


def print_sample():
    for table, language, _other in BANKS.values():
        every_second = descriptions_in(table)[1::2]
        for text in random.Random(1).sample(every_second, READ_OF_EACH):
            print(words_to_print(text, "", language).caption or "(none)", text, sep="\n    from: ")


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("--sample", action="store_true")
    if parser.parse_args().sample:
        print_sample()
    else:
        print_table()

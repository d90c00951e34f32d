"""How long an editor waits after a key: saving the decision, solving the section again and rendering it.

ENRICH_BENCHMARK_DIR=SCRATCH python -m benchmarks.curation
"""

import statistics
import time

from benchmarks.retrieval_data import OPENSTAX, the_bank

# isort: split
from django.test import Client
from django.urls import reverse

from assignment.curation.overview import board_or_404
from assignment.curation.suggest import suggest
from enrich_site.accounts.people import ensure_owner
from retrieval.books.importing import import_books


def main():
    the_bank()
    book = import_books(OPENSTAX / "business-ethics")[0].book
    count = suggest(book, collections=["bank"], quick=True)
    print(f"{count} suggestions in {book.sections.count()} sections")
    client = Client(headers={"Host": "127.0.0.1", "HX-Request": "true"})
    client.force_login(ensure_owner())
    seconds = []
    for section in book.sections.all():
        for action in ("reject", "accept"):
            board = board_or_404(book, section.pk)
            change = {"version": board.worksheet.version, "action": action, "licence_note": "A measurement"}
            if offered := [card for card in board.cards if card.is_open] or board.candidates(board.subsections[0]):
                change |= {"entry": offered[0].entry.pk, "subsection": offered[0].subsection.key}
                started = time.process_time()
                response = client.post(reverse("curation:change", args=[book.slug, section.pk]), change)
                seconds.append(time.process_time() - started)
                assert f"{action.title()}ed." in response.text
    median, worst = 1000 * statistics.median(seconds[1:]), 1000 * max(seconds[1:])  # the first loads the views
    print(f"{len(seconds)} decisions: median {median:.0f} ms of CPU, worst {worst:.0f} ms")


if __name__ == "__main__":
    main()

"""How long an editor waits after a key: saving the decision, solving the section again and rendering it.

ENRICH_BENCHMARK_DIR=SCRATCH python -m benchmarks.curation
"""

import gc
import statistics

from benchmarks.retrieval_data import the_bank
from benchmarks.tools import OPENSTAX, cpu_timer

# isort: split
from django.test import Client
from django.urls import reverse

from assignment.curation.cards import next_candidates, solve_cards
from assignment.curation.review import review_or_404
from assignment.curation.suggest import suggest
from enrich_site.accounts.people import ensure_owner
from retrieval.books.importing import import_books


def seconds_to_decide(client, book, section, action):
    """Accept or reject the section's first suggestion. None if it has none."""
    review = review_or_404(book, section.pk)
    open_cards = [card for card in solve_cards(review) if card.is_open]
    offered = open_cards or next_candidates(review, review.subsections[0])
    if not offered:
        return None
    change = {
        "version": review.version,
        "action": action,
        "entry": offered[0].entry.pk,
        "subsection": offered[0].subsection.key,
        "licence_note": "A measurement",
    }
    with cpu_timer() as deciding:
        response = client.post(reverse("curation:change", args=[book.slug, section.pk]), change)
    assert f"{action.title()}ed." in response.text
    return deciding.seconds


def main():
    the_bank()
    book = import_books(OPENSTAX / "business-ethics")[0].book
    count = suggest(book, collections=["bank"], quick=True)
    print(f"{count} suggestions in {book.sections.count()} sections")
    client = Client(headers={"Host": "127.0.0.1", "HX-Request": "true"})
    client.force_login(ensure_owner())
    gc.collect()
    gc.freeze()  # As the server does. Or a full collection would walk the models that scoring has loaded.
    milliseconds = []
    for section in book.sections.all():
        for action in ("reject", "accept"):
            seconds = seconds_to_decide(client, book, section, action)
            if seconds is not None:
                milliseconds.append(1000 * seconds)
    warm = milliseconds[1:]  # The first loads the views.
    print(f"{len(milliseconds)} decisions: median {statistics.median(warm):.0f} ms of CPU, worst {max(warm):.0f} ms")


if __name__ == "__main__":
    main()

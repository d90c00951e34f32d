from argparse import ArgumentParser
from typing import Any

from enrich_site.commands import EnrichCommand
from enrich_site.errors import InputError
from retrieval.alignment.downloads import GUESS_COLUMNS
from retrieval.alignment.guesses import best_sentences
from retrieval.alignment.methods import DEFAULT_METHOD, METHODS
from retrieval.alignment.sources import article_titles, load_articles, with_captions
from retrieval.books.queries import get_book
from retrieval.models.images import ORIGINAL_CAPTIONS


class Command(EnrichCommand):
    help = "For each of a book's own pictures, print the best sentences of its section as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("book", help="the book's slug")
        parser.add_argument("--method", default=DEFAULT_METHOD, help=f"{', '.join(METHODS)} (default: %(default)s)")
        parser.add_argument("--top", type=int, default=5, help="sentences for each picture (default: %(default)s)")
        parser.add_argument("--captions", default=ORIGINAL_CAPTIONS, help="a caption set, or '' for none")

    def handle(self, *, book: str, method: str, top: int, captions: str, **options: Any) -> None:
        if top < 1:
            raise InputError("--top must be at least 1.")
        source = get_book(book)
        articles = with_captions(load_articles(source, article_titles(source)), captions)
        guesses = best_sentences(articles, method, top, self.progress)
        self.write_csv(GUESS_COLUMNS, (guess[: len(GUESS_COLUMNS)] for guess in guesses))

        best_of_each_picture = [guess for guess in guesses if guess.rank == 1]
        matched = {(guess.article, guess.column) for guess in guesses if guess.chosen}
        unmatched = [guess.image for guess in best_of_each_picture if (guess.article, guess.column) not in matched]
        if unmatched:
            self.note(f"No sentence is a match for: {', '.join(unmatched)}.")
        skipped = sum(len(article.pictures) for article in articles) - len(best_of_each_picture)
        if skipped:
            self.note(f"Pictures left out for want of a caption: {skipped}.")

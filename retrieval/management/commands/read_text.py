from argparse import ArgumentParser
from typing import Any

from enrich_site.commands import EnrichCommand
from enrich_site.errors import InputError
from retrieval.models.images import Collection
from retrieval.picture_text.reading import read_pictures
from retrieval.picture_text.unread import unread_or_unreadable


class Command(EnrichCommand):
    help = "Read the text in the pictures that have not been read yet, or that could not be."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--collection", default="", metavar="SLUG", help="default: the whole bank")

    def handle(self, *, collection: str, **options: Any) -> None:
        chosen = Collection.objects.filter(slug=collection).first()
        if collection and chosen is None:
            raise InputError(f"No collection has the slug “{collection}”.")
        report = read_pictures(unread_or_unreadable(chosen), self.progress)
        self.progress.clear()
        self.stdout.write(report.summary)

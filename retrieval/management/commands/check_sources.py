from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from enrich_site.commands import EnrichCommand
from retrieval.picture_sources.checks import check_sources


class Command(EnrichCommand):
    help = "Ask Wikipedia, Commons and Openverse once each, and say what differs from Enrich's assumptions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--words", default="jaguar", help="to search for, in Spanish and English (default: jaguar)")

    def handle(self, *args: Any, words: str, **options: Any) -> None:
        differing = 0
        for finding in check_sources(words):
            self.stdout.write(f"{finding.service}: {'differs' if finding.differences else 'as assumed'}")
            for difference in finding.differences:
                self.stdout.write(f"  {difference}")
            differing += bool(finding.differences)
        if differing:
            raise CommandError(f"{differing} of the checks found a difference. Please report the lines above.")

from argparse import ArgumentParser
from typing import Any

from annotation.answer_export.files import all_export_names, export_lines
from annotation.campaigns.queries import get_campaign
from enrich_site.commands import EnrichCommand


class Command(EnrichCommand):
    help = "Print a campaign's answers as CSV, one row per answer, or another of its exports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", help="its name or slug")
        parser.add_argument("--file", choices=all_export_names(), default="answers.csv", help="default: answers.csv")
        parser.add_argument("--platform-ids", action="store_true", help="add Prolific ids and invited names")

    def handle(self, *args: Any, campaign: str, file: str, platform_ids: bool, **options: Any) -> None:
        for chunk in export_lines(get_campaign(campaign), file, platform_ids):
            self.stdout.write(chunk, ending="")

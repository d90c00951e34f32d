from argparse import ArgumentParser
from typing import Any

from annotation.campaigns.queries import get_campaign
from annotation.models.campaigns import Campaign
from annotation.results.selection import FILTERS, FOCUS, Option
from annotation.results.study import Study
from enrich_site.commands import EnrichCommand


class StudyCommand(EnrichCommand):
    """A command that takes a campaign, and the same filters as its results page."""

    selection: dict[str, Option] = FILTERS

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", help="Its name or slug.")
        for name, option in self.selection.items():
            parser.add_argument(f"--{name.replace('_', '-')}", action="append", default=[], help=option.help)

    def open_study(self, options: dict[str, Any]) -> Study:
        query = {name: options.get(name, []) for name in FILTERS | FOCUS}
        query["pool"] = [get_campaign(name).slug for name in query["pool"]]
        study = Study(get_campaign(options["campaign"]), query, Campaign.objects.all())
        if study.interim:
            self.note("These results are interim: the campaign is still open.")
        if not study.size["answers"]:
            self.note("No answer passes these filters." if study.filters else "The campaign has no answers yet.")
        return study

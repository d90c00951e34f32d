from argparse import ArgumentParser
from typing import Any

from annotation.campaigns.queries import get_campaign
from annotation.models.campaigns import Campaign
from annotation.results.selection import FILTERS, QueryParameter
from annotation.results.study import Study
from enrich_site.commands import EnrichCommand


def add_selection(parser: ArgumentParser, selection: dict[str, QueryParameter]) -> None:
    for name, option in selection.items():
        parser.add_argument(f"--{name.replace('_', '-')}", action="append", default=[], help=option.help)


def read_selection(options: dict[str, Any], selection: dict[str, QueryParameter]) -> dict[str, list[str]]:
    """The values given for each name. A campaign to pool may be given by its name."""
    query = {name: options[name] for name in selection}
    query["pool"] = [get_campaign(name).slug for name in query["pool"]]
    return query


class StudyCommand(EnrichCommand):
    """A command that takes a campaign, and the same filters as its results page."""

    selection: dict[str, QueryParameter] = FILTERS

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("campaign", help="Its name or slug.")
        add_selection(parser, self.selection)

    def open_study(self, options: dict[str, Any]) -> Study:
        query = read_selection(options, self.selection)
        study = Study(get_campaign(options["campaign"]), query, Campaign.objects.all())
        if study.interim:
            self.note("These results are interim: the campaign is still open. Their verdicts allow for that.")
        if not study.size["answers"]:
            self.note("No answer passes these filters." if study.filters else "The campaign has no answers yet.")
        return study

from argparse import ArgumentParser
from typing import Any

from annotation.campaigns.queries import get_campaign
from annotation.models.campaigns import Campaign
from annotation.results.commands import add_selection, read_selection
from annotation.results.plan_forms import StudyPlanForm
from annotation.results.planner import make_plan
from annotation.results.selection import FILTERS
from enrich_site.commands import EnrichCommand


class Command(EnrichCommand):
    help = "Print how many sections and raters detect a difference between systems, and what that costs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        for name, field, description in StudyPlanForm.described_fields():
            default = f" Default: {field.initial}." if field.initial else ""
            parser.add_argument(f"--{name.replace('_', '-')}", help=(description + default).replace("%", "%%"))
        add_selection(parser, FILTERS)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["pilot"]:
            options["pilot"] = get_campaign(options["pilot"]).slug
        plan = make_plan(StudyPlanForm(options), Campaign.objects.all(), read_selection(options, FILTERS))
        self.note("Spread: " + ", ".join(f"{name} {value:.3f}" for name, value in plan["spread"].items()))
        proposal = plan["proposal"]
        if proposal:
            self.write_csv(list(proposal), [list(proposal.values())])
            return
        rows = [["needed", *design.values()] for design in plan["options"]]
        if plan["chosen"]:
            rows.append(["chosen", *plan["chosen"].values()])
        self.write_csv(["design", *plan["options"][0]], rows)

from argparse import ArgumentParser
from typing import Any

from assignment.counts.fits import use_fit
from assignment.counts.fitting import fit_counts
from enrich_site.commands import EnrichCommand


class Command(EnrichCommand):
    help = "Fit the image-count regression on every illustrated book, and print its coefficients as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--correlations", action="store_true", help="Print each book's correlations instead.")
        parser.add_argument("--use", action="store_true", help="Make predicted budgets use this fit.")

    def handle(self, *args: Any, **options: Any) -> None:
        fitted = fit_counts(self.progress)
        if options["use"]:
            use_fit(fitted.pk)
        result = fitted.result
        rows = [*result["books"], {"book": "all", **result["all"]}] if options["correlations"] else result["table"]
        self.write_csv(list(rows[0]), ([row.get(column) for column in rows[0]] for row in rows))

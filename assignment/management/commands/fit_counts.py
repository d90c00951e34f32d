from argparse import ArgumentParser
from typing import Any

from assignment.counts.fits import use_fit
from assignment.counts.fitting import fit_counts
from enrich_site.commands import EnrichCommand


class Command(EnrichCommand):
    help = "Fit the image-count regression on every illustrated book, and print its coefficients as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--correlations", action="store_true", help="Print each book's correlations instead.")
        parser.add_argument("--use", action="store_true", help="Make the regression budget use this fit.")

    def handle(self, *args: Any, **options: Any) -> None:
        fitted = fit_counts(self.progress)
        if options["use"]:
            use_fit(fitted.pk)
        if options["correlations"]:
            all_together = {"book": "all", **fitted.result["all"]}
            rows = [*fitted.result["books"], all_together]
        else:
            rows = fitted.result["table"]
        header = list(rows[0])
        self.write_csv(header, (map(row.get, header) for row in rows))

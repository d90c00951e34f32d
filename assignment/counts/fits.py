"""Starting a fit, and choosing the coefficients that budgets use."""

from typing import Any

from django.db import transaction

from assignment.models.analyses import CountFit
from enrich_site.errors import InputError


@transaction.atomic
def use_fit(pk: int | None) -> None:
    """Without a fit, go back to the paper's coefficients."""
    CountFit.objects.update(in_use=False)
    if pk is not None and not CountFit.objects.filter(pk=pk).update(in_use=True):
        raise InputError(f"There is no fit number {pk}.")


def describe_counts() -> dict[str, Any]:
    from assignment.counts.budget import current_coefficients
    from assignment.counts.regression import PAPER_COEFFICIENTS, PAPER_CORRELATION

    latest = CountFit.objects.order_by("pk").last()
    return {
        "in_use": CountFit.objects.filter(in_use=True).values_list("pk", flat=True).first(),
        "coefficients": current_coefficients(),
        "paper_coefficients": PAPER_COEFFICIENTS,
        "paper_correlation": PAPER_CORRELATION,
        "latest_fit": latest and {"id": latest.pk, **latest.result},
    }

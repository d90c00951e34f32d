"""The stored fits, and which coefficients budgets use."""

from typing import Any

from django.db import transaction

from assignment.counts.coefficients import PAPER_COEFFICIENTS, PAPER_CORRELATION, coefficients_of
from assignment.models.analyses import CountFit
from enrich_site.errors import InputError


@transaction.atomic
def use_fit(pk: int | None) -> None:
    """Without a fit, go back to the paper's coefficients."""
    CountFit.objects.update(in_use=False)
    if pk is not None and not CountFit.objects.filter(pk=pk).update(in_use=True):
        raise InputError(f"There is no fit number {pk}.")


def current_coefficients() -> dict[str, float]:
    chosen = CountFit.objects.filter(in_use=True).first()
    return coefficients_of(chosen.result["table"]) if chosen else PAPER_COEFFICIENTS


def describe_counts() -> dict[str, Any]:
    """What the page and the API show."""
    latest = CountFit.objects.order_by("pk").last()
    return {
        "in_use": CountFit.objects.filter(in_use=True).values_list("pk", flat=True).first(),
        "coefficients": current_coefficients(),
        "paper_coefficients": PAPER_COEFFICIENTS,
        "paper_correlation": PAPER_CORRELATION,
        "latest_fit": {"id": latest.pk, **latest.result} if latest else None,
    }

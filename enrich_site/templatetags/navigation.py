from typing import NamedTuple

from django import template
from django.http import HttpRequest
from django.urls import reverse

from enrich_site.access import user_of

register = template.Library()


class Area(NamedTuple):
    label: str
    route: str
    prefixes: tuple[str, ...]
    for_editors: bool = True


AREAS = (
    Area("Books", "books:list", ("/books/", "/alignment/", "/counts/")),
    Area("Pictures", "bank:list", ("/pictures/", "/gather/", "/captions/")),
    Area("Runs", "runs:list", ("/runs/",)),
    Area("Campaigns", "campaigns:list", ("/campaigns/",), for_editors=False),
    Area("Results", "results:list", ("/results/",), for_editors=False),
    Area("Training", "training:list", ("/training/",), for_editors=False),
    Area("Jobs", "jobs:list", ("/jobs/",)),
)


@register.simple_tag
def main_links(request: HttpRequest) -> list[tuple[str, str, bool]]:
    """The label and address of each area open to this user, and whether the page lies in it."""
    areas = [area for area in AREAS if area.for_editors or user_of(request).is_researcher]
    return [(area.label, reverse(area.route), request.path.startswith(area.prefixes)) for area in areas]

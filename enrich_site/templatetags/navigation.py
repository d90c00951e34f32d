"""The links of the site's header and a book's tabs. Those of research tools show only on research pages."""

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


EDITING_AREAS = (
    Area("Books", "books:list", ("/books/",)),
    Area("Pictures", "bank:list", ("/pictures/",)),
    Area("Jobs", "jobs:list", ("/jobs/",)),
)
RESEARCH = Area("Research", "research:site", ("/research/", "/alignment/", "/counts/", "/gather/", "/captions/"))
RESEARCH_AREAS = (
    Area("Runs", "runs:list", ("/runs/",)),
    Area("Campaigns", "campaigns:list", ("/campaigns/",), for_editors=False),
    Area("Results", "results:list", ("/results/",), for_editors=False),
    Area("Training", "training:list", ("/training/",), for_editors=False),
)
BOOK_RESEARCH_NAMESPACES = ("research", "runs", "profile", "ranking", "alignment")


@register.simple_tag
def main_links(request: HttpRequest) -> list[tuple[str, str, bool]]:
    """The label and address of each area to show this user here, and whether the page lies in it."""
    areas = [*EDITING_AREAS, RESEARCH]
    if is_research_page(request):
        areas += [area for area in RESEARCH_AREAS if area.for_editors or user_of(request).is_researcher]
    return [(area.label, reverse(area.route), request.path.startswith(area.prefixes)) for area in areas]


@register.filter
def is_research_page(request: HttpRequest) -> bool:
    if request.resolver_match and request.resolver_match.namespace in BOOK_RESEARCH_NAMESPACES:
        return True
    return any(request.path.startswith(area.prefixes) for area in (RESEARCH, *RESEARCH_AREAS))

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from assignment.learning.visits import note_visit
from assignment.models.curation import CuratedSection
from enrich_site.access import user_of


@require_POST
def opened(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """A section's page reports itself as it loads, since reading writes nothing."""
    found = CuratedSection.objects.filter(curation__slug=slug, section=pk).only("curation", "suggested")
    curated = found.first()
    if curated:
        note_visit(curated, user_of(request))
        curated = found.first()
    if curated and curated.suggestions_digest == request.POST.get("shown"):
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    # It changed while the page was on its way. Better to draw it again at once than after the editor's first key.
    return HttpResponseClientRefresh()

"""The dialog in which a card's picture is cropped. Saving is an ordinary change."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from assignment.curation.cards import card_for, shown_entries
from assignment.curation.review import SectionReview
from assignment.curation.section_views import with_review
from assignment.layout.crops import LEAST_SHARE, Crop, crop_objection
from enrich_site.errors import InputError


@with_review
def crop(request: HttpRequest, review: SectionReview) -> HttpResponse:
    entry_id = request.GET.get("entry", "")
    if not entry_id.isdecimal():
        raise Http404
    entry = get_object_or_404(shown_entries(), pk=entry_id)
    if crop_objection(entry):
        raise InputError(crop_objection(entry))
    subsection = review.find_subsection(request.GET.get("subsection", ""))
    card = card_for(review, entry, subsection)
    context = {
        "book": review.curation.book,
        "review": review,
        "subsection": subsection,
        "card": card,
        "place": request.GET.get("place", card.place),
        "edges": Crop(*card.crop)._asdict(),
        "least_share": LEAST_SHARE,
    }
    return render(request, "assignment/layout/_crop.html", context)

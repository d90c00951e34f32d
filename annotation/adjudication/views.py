from itertools import islice

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotation.adjudication.overlay import stretches
from annotation.adjudication.rulings import FILTERS, PAIRS_PER_PAGE, find_pairs, pair_or_404, settle
from annotation.campaigns.publishing import truth_key
from annotation.campaigns.queries import campaign_or_404
from annotation.rating.markup import marked
from enrich_site.access import user_of
from retrieval.models.alignment import GroundTruth

DECISIONS = {"yes": True, "no": False, "majority": None}


def _filter(request: HttpRequest) -> str:
    return show if (show := request.GET.get("show", "")) in FILTERS else "ties"


def pairs(request: HttpRequest, slug: str) -> HttpResponse:
    campaign, show, after = campaign_or_404(request, slug), _filter(request), request.GET.get("after", "")
    found = list(islice(find_pairs(campaign, show, int(after) if after.isdecimal() else -1), PAIRS_PER_PAGE + 1))
    context = {
        "campaign": campaign,
        "pairs": found[:PAIRS_PER_PAGE],
        "more_after": found[-2].item.position if len(found) > PAIRS_PER_PAGE else None,
        "filters": FILTERS,
        "show": show,
        "truth": GroundTruth.objects.filter(key=truth_key(campaign)).first(),
    }
    return render(request, "annotation/adjudication/pairs.html", context)


def one_pair(request: HttpRequest, slug: str, position: int) -> HttpResponse:
    campaign, show = campaign_or_404(request, slug), _filter(request)
    pair = pair_or_404(campaign, position)
    if request.method == "POST":
        posted = {verdict.sentence: request.POST.get(f"sentence-{verdict.sentence}", "") for verdict in pair.verdicts}
        settle(
            campaign, pair, {n: DECISIONS[value] for n, value in posted.items() if value in DECISIONS}, user_of(request)
        )
        if following := next(find_pairs(campaign, show, position), None):
            return redirect(reverse("adjudication:pair", args=[slug, following.item.position], query={"show": show}))
        messages.success(request, "Saved. That was the last pair.")
        return redirect(reverse("adjudication:pairs", args=[slug], query={"show": show}))
    text = pair.item.passage.text
    voting = [[] if marking.whole_paragraph else marking.spans for marking in pair.markings]
    context = {
        "campaign": campaign,
        "pair": pair,
        "sentences": [(verdict, stretches(text, verdict.start, verdict.end, voting)) for verdict in pair.verdicts],
        "markings": [(marking, marked(text, marking.spans)) for marking in pair.markings],
        "show": show,
    }
    return render(request, "annotation/adjudication/pair.html", context)

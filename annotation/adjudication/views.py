from contextlib import suppress
from itertools import islice

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotation.adjudication.overlay import stretches
from annotation.adjudication.rulings import FILTERS, PAIRS_PER_PAGE, find_pairs, pair_or_404, settle
from annotation.campaigns.publishing import truth_key
from annotation.campaigns.queries import campaign_or_404
from annotation.models.answers import Ruling
from annotation.models.campaigns import Campaign
from annotation.models.items import Item
from annotation.tasks.spans import split_at
from enrich_site.access import user_of
from enrich_site.versions import StaleError, Version
from retrieval.models.alignment import GroundTruth

DECISIONS = {"yes": True, "no": False, "majority": None}


def _filter(request: HttpRequest) -> str:
    show = request.GET.get("show", "")
    return show if show in FILTERS else "ties"


def pairs(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = campaign_or_404(request, slug)
    show = _filter(request)
    after = request.GET.get("after", "")
    matching = find_pairs(campaign, show, int(after) if after.isdecimal() else -1)
    found = list(islice(matching, PAIRS_PER_PAGE + 1))  # The one more tells whether there is a next page.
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
    campaign = campaign_or_404(request, slug)
    pair = pair_or_404(campaign, position)
    version = Version(request, pair.item, _rulings_on)
    chosen = {verdict.sentence: verdict.ruling for verdict in pair.verdicts}
    if request.method == "POST":
        for sentence in chosen:
            chosen[sentence] = DECISIONS.get(request.POST.get(f"sentence-{sentence}", ""), chosen[sentence])
        with suppress(StaleError):
            settle(campaign, pair, chosen, user_of(request), version)
            return _go_on(request, campaign, position)
    text = pair.item.passage.text
    voting = [[] if marking.whole_paragraph else marking.spans for marking in pair.markings]
    sentences = []
    for verdict in pair.verdicts:
        sentences.append((verdict, stretches(text, verdict.start, verdict.end, voting), chosen[verdict.sentence]))
    context = {
        "campaign": campaign,
        "pair": pair,
        "version": version,
        "sentences": sentences,
        "markings": [(marking, split_at(text, marking.spans)) for marking in pair.markings],
        "show": _filter(request),
    }
    return render(request, "annotation/adjudication/pair.html", context, status=version.status)


def _rulings_on(item: Item) -> list[int]:
    return list(Ruling.objects.filter(item=item).order_by("pk").values_list("pk", flat=True))


def _go_on(request: HttpRequest, campaign: Campaign, position: int) -> HttpResponse:
    query = {"show": _filter(request)}
    following = next(find_pairs(campaign, query["show"], position), None)
    if following:
        return redirect(reverse("adjudication:pair", args=[campaign.slug, following.item.position], query=query))
    messages.success(request, "Saved. That was the last pair.")
    return redirect(reverse("adjudication:pairs", args=[campaign.slug], query=query))

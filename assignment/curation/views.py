"""The pages of a whole book's curation. `section_views` has those of one section."""

from contextlib import suppress

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from assignment.curation import log
from assignment.curation.amount import ask_for, steps_from
from assignment.curation.approved import curated_run, held_back
from assignment.curation.book_pictures import BookPictures
from assignment.curation.jobs import queue_suggestions, unfinished_job
from assignment.curation.overview import is_scored, picture_total, section_progress, set_policy
from assignment.curation.revisions import curation_of
from assignment.models.curation import Curation, Policy
from assignment.runs.forms import ScoringForm
from assignment.runs.plan import MOST_PICTURES
from enrich_site.access import user_of
from enrich_site.jobs.queue import jobs_of
from enrich_site.versions import StaleError, Version
from retrieval.books.queries import book_or_404


class CurationForm(ScoringForm):
    policy = forms.ChoiceField(
        label="Licence policy",
        choices=Policy.choices,
        show_hidden_initial=True,  # so that a page opened earlier does not put the old policy back
        help_text="Accepting a picture outside it, or of unknown licence, takes a recorded reason.",
    )


class AmountForm(forms.Form):
    about = forms.IntegerField(min_value=0, max_value=MOST_PICTURES, required=False)


@never_cache  # Or Back would show the counts from before a review.
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    book = book_or_404(slug)
    user = user_of(request)
    curation = curation_of(book)
    initial = dict(curation.bank, policy=curation.policy)
    form = CurationForm(request.POST or None, initial=initial)
    version = Version(request, curation, lambda stored: stored.policy)
    if form.is_valid() and "policy" in form.changed_data:
        with suppress(StaleError), version.held():
            set_policy(curation, form.cleaned_data["policy"])
    if form.is_valid() and not version.stale:
        del form.cleaned_data["policy"]
        if "suggest" in request.POST:
            queue_suggestions(book, user, **form.cleaned_data)
        else:
            messages.success(request, "The licence policy is saved.")
        return redirect("curation:book", slug)

    book_pictures = BookPictures(curation)
    rows = section_progress(book_pictures)
    accepted = sum(row.accepted for row in rows)
    waiting = sum(row.waiting for row in rows)
    job = unfinished_job(book)
    context = {
        "book": book,
        "curation": curation,
        "form": form,
        "version": version,
        "rows": rows,
        "job": job,
        "own_job": job is not None and jobs_of(user).filter(pk=job.pk).exists(),
        "scored": is_scored(curation),
        "accepted": accepted,
        "waiting": waiting,
        "total": accepted + waiting,
        "about": curation.about,
        "steps": steps_from(accepted, waiting),
        "most": MOST_PICTURES,
        "amount_version": _amount_version(None, curation),
        "any_fits": book_pictures.any_fits(),
        "next": next((row.section for row in rows if row.waiting), None),
        "held_back": held_back(book),
        "orphans": log.orphans(curation),
    }
    return render(request, "assignment/curation/book.html", context, status=version.status)


@require_POST
def amount(request: HttpRequest, slug: str) -> HttpResponse:
    curation = curation_of(book_or_404(slug))
    form = AmountForm(request.POST)
    if not form.is_valid():
        messages.error(request, f"Ask for a whole number of pictures, from 0 to {MOST_PICTURES:,}.")
        return redirect("curation:book", slug)
    try:
        _amount_version(request, curation).check()
    except StaleError as error:
        messages.warning(request, str(error))
        return redirect("curation:book", slug)
    about = form.cleaned_data["about"]
    ask_for(curation, about)
    messages.success(request, _outcome(about, picture_total(curation)))
    return redirect("curation:book", slug)


def _amount_version(request: HttpRequest | None, curation: Curation) -> Version:
    return Version(request, curation, lambda stored: stored.about)


def _outcome(about: int | None, total: int) -> str:
    said = f"Pictures for this book: {total:,}."
    if about is None or total == about:
        return said
    if total < about:
        return f"{said} No other picture matches the text. For more, add pictures and find suggestions again."
    return f"{said} Those that you accepted or placed stay."


@require_POST
def make_run(request: HttpRequest, slug: str) -> HttpResponse:
    run = curated_run(book_or_404(slug), user_of(request))
    return redirect(run)

"""The pages of a whole book's curation. `section_views` has those of one section."""

from contextlib import suppress

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from assignment.curation import log
from assignment.curation.approved import curated_run, held_back
from assignment.curation.book_pictures import BookPictures
from assignment.curation.jobs import queue_suggestions, unfinished_job
from assignment.curation.overview import is_scored, section_progress, set_policy
from assignment.curation.revisions import curation_of
from assignment.models.curation import Policy
from assignment.runs.forms import ScoringForm
from enrich_site.access import user_of
from enrich_site.jobs.queue import jobs_of
from enrich_site.versions import StaleError, Version
from retrieval.books.queries import book_or_404
from retrieval.models.images import Entry


class CurationForm(ScoringForm):
    policy = forms.ChoiceField(
        label="Licence policy",
        choices=Policy.choices,
        show_hidden_initial=True,  # so that a page opened earlier does not put the old policy back
        help_text="Accepting a picture outside it, or of unknown licence, takes a recorded reason.",
    )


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

    rows = section_progress(BookPictures(curation))
    job = unfinished_job(book)
    context = {
        "book": book,
        "form": form,
        "version": version,
        "rows": rows,
        "job": job,
        "own_job": job is not None and jobs_of(user).filter(pk=job.pk).exists(),
        "scored": is_scored(curation),
        "has_pictures": Entry.objects.exclude(collection=book.collection_id).exists(),
        "accepted": sum(row.accepted for row in rows),
        "waiting": sum(row.waiting for row in rows),
        "next": next((row.section for row in rows if row.waiting), None),
        "held_back": held_back(book),
        "orphans": log.orphans(curation),
    }
    return render(request, "assignment/curation/book.html", context, status=version.status)


@require_POST
def make_run(request: HttpRequest, slug: str) -> HttpResponse:
    run = curated_run(book_or_404(slug), user_of(request))
    return redirect(run)

"""The *Find pictures* button, and the progress that follows it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from assignment.finding.jobs import queue_finding
from assignment.finding.status import FindingStatus
from enrich_site.access import user_of
from retrieval.books.queries import book_or_404
from retrieval.wikimedia.contact import ContactForm, give_contact, has_contact


def start(request: HttpRequest, slug: str) -> HttpResponse:
    book = book_or_404(slug)
    user = user_of(request)
    if request.method != "POST":
        return redirect("curation:book", slug)
    web = "bank_only" not in request.POST
    if web and not has_contact():
        form = ContactForm(request.POST, label_suffix="")
        if not form.is_valid():
            return render(request, "assignment/finding/start.html", {"book": book, "contact_form": form})
        give_contact(form.cleaned_data["address"], user)
    queue_finding(book, user, web)
    return redirect("curation:book", slug)


def progress(request: HttpRequest, slug: str) -> HttpResponse:
    """What the page polls. With `follow`, the browser goes on to the first section that is ready."""
    book = book_or_404(slug)
    finding = FindingStatus(book, user_of(request))
    if "follow" in request.GET and finding.ready_section:
        return HttpResponseClientRedirect(reverse("curation:section", args=[slug, finding.ready_section.pk]))
    if not finding.is_active:
        return HttpResponseClientRefresh()
    return render(request, "assignment/finding/_progress.html", {"book": book, "finding": finding})

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from enrich_site.access import user_of
from enrich_site.errors import InputError
from enrich_site.jobs.queue import jobs_of
from retrieval.books.queries import book_or_404, current_books
from retrieval.picture_sources.forms import GatherForm
from retrieval.picture_sources.jobs import gather_pictures, queue_gathering
from retrieval.picture_sources.plan import GatheringPlan
from retrieval.wikimedia.contact import ContactForm, has_contact


def gather(request: HttpRequest) -> HttpResponse:
    """Show what gathering for a book would cost. Only the button named `start` queues it."""
    books = current_books()
    book = book_or_404(request.GET["book"]) if "book" in request.GET else books.first()
    context: dict[str, Any] = {"books": books, "book": book}
    context["contact_form"] = None if has_contact() else ContactForm()
    if book is None:
        return render(request, "retrieval/picture_sources/gather.html", context)

    plan = GatheringPlan(book)
    initial = {"articles": plan.articles, "language": plan.language}
    form = GatherForm(book, request.POST or None, request.FILES or None, initial=initial)
    if form.is_valid():
        wit = form.cleaned_data.pop("wit")
        plan = GatheringPlan(book, **form.cleaned_data)
        if "start" in request.POST:
            try:
                return redirect(queue_gathering(user_of(request), plan, wit))
            except InputError as error:
                form.add_error(None, str(error))
    context["form"] = form
    context["estimate"] = None if form.errors else plan.estimate
    context["job"] = jobs_of(user_of(request)).filter(function=gather_pictures.name).first()
    return render(request, "retrieval/picture_sources/gather.html", context)

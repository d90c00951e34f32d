"""The two pages that lead to the researcher's tools, so that an editor's pages need not."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from assignment.curation.approved import approved_pictures
from enrich_site.access import user_of
from enrich_site.views import demo_job
from retrieval.books.queries import book_or_404, current_books


def site_tools(request: HttpRequest) -> HttpResponse:
    context = {"books": current_books(), "demo": demo_job(user_of(request))}
    return render(request, "assignment/research/site.html", context)


def book_tools(request: HttpRequest, slug: str) -> HttpResponse:
    book = book_or_404(slug)
    context = {"book": book, "has_accepted": bool(approved_pictures(book))}
    return render(request, "assignment/research/book.html", context)

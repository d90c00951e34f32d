from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe
from rest_framework.request import Request

from assignment.profile.jobs import measure_pictures, queue_picture_profile
from assignment.profile.overview import size_table, stored_pictures, suggested_pictures
from enrich_site.access import user_of
from enrich_site.jobs.queue import jobs_of
from retrieval.books.queries import book_or_404

PLOT_DESCRIPTIONS = {
    "q1": "Histograms of the three counts whose means stand above.",
    "q2": "Mean number of pictures by the length of a subsection, real and predicted.",
    "q3": "Shares of pictures whose closest phrase is before, in and after their subsection, beside chance.",
    "q4": "Share of concepts mentioned in the one to ten closest phrases, beside random phrases.",
}


def profile_page(request: HttpRequest, slug: str) -> HttpResponse:
    book = book_or_404(slug)
    user = user_of(request)
    running = jobs_of(user).active().filter(function=measure_pictures.name, arguments__slug=slug).first()
    if request.method == "POST":
        return redirect(running or queue_picture_profile(book, user))
    context = {
        "book": book,
        "sizes": size_table(book),
        "suggested": suggested_pictures(book),
        "pictures": stored_pictures(book),
        "job": running,
        "plot_descriptions": PLOT_DESCRIPTIONS,
    }
    return render(request, "assignment/profile/book.html", context)


@require_safe
def text_part(request: HttpRequest, slug: str) -> HttpResponse:
    from assignment.profile.text import profile_text  # loads NumPy

    book = book_or_404(slug)
    answers = profile_text(book)
    context = {"book": book, "q1": answers["q1"], "q2": answers["q2"], "plot_descriptions": PLOT_DESCRIPTIONS}
    return render(request, "assignment/profile/_text.html", context)


def plot(request: HttpRequest | Request, slug: str, name: str, kind: str) -> HttpResponse:
    # These load NumPy and matplotlib.
    from assignment.profile.analyses import analyses
    from assignment.profile.plots import PLOTS
    from enrich_site.plots import plot_response

    book = book_or_404(slug)
    if name not in PLOTS:
        raise Http404
    numbers = analyses(book)[name]
    if not numbers:
        raise Http404
    return plot_response(PLOTS[name](numbers), f"{slug}-{name}", kind)

from contextlib import suppress

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from enrich_site.access import user_of
from enrich_site.errors import InputError
from enrich_site.jobs.queue import jobs_of
from enrich_site.ownership import Deleter, deletes
from enrich_site.versions import StaleError, Version
from retrieval.bank import editing, jobs
from retrieval.bank.files import picture_response
from retrieval.bank.forms import CreditForm, EntryForm, QueryForm, UploadForm
from retrieval.bank.search import (
    PictureQuery,
    SearchResults,
    counted_collections,
    find_pictures,
    stash_example,
)
from retrieval.encoders import jobs as embedding_jobs
from retrieval.licences import KINDS
from retrieval.models.images import SIZES, Collection, Entry, Image
from retrieval.models.picture_text import PictureText
from retrieval.picture_text.jobs import is_reading, queue_reading, stop_reading
from retrieval.picture_text.unread import count_unread


def picture_list(request: HttpRequest) -> HttpResponse:
    form = QueryForm(request.GET)
    form.is_valid()  # A filter from a stale link is dropped, and the others still apply.
    query = PictureQuery(**form.cleaned_data)
    problem = ""
    try:
        results = find_pictures(query)
    except InputError as error:
        results = SearchResults()
        problem = str(error)
    context = {"query": query, "results": results, "problem": problem}
    if "before" in request.GET and "HX-Request" in request.headers:
        return render(request, "retrieval/bank/_hits.html", context)
    context |= {
        "collections": counted_collections(),
        "has_pictures": Entry.objects.exists(),
        "licences": KINDS,
        "like": Image.objects.filter(pk=query.like).first(),
        "embedding": jobs_of(user_of(request)).active().filter(function=embedding_jobs.embed.name).last(),
        "unread": count_unread() if settings.READ_PICTURE_TEXT else 0,
        "is_reading": is_reading(),
    }
    return render(request, "retrieval/bank/list.html", context)


@require_POST
def search_by_upload(request: HttpRequest) -> HttpResponse:
    if "example" not in request.FILES:
        raise InputError("Choose a picture to search by.")
    example = stash_example(request.FILES.getlist("example")[0])
    return redirect(reverse("bank:list", query={"upload": example}))


def picture_file(request: HttpRequest, sha256: str, size: str) -> HttpResponse:
    if size not in SIZES:
        raise Http404
    return picture_response(get_object_or_404(Image, pk=sha256), size)


def picture_detail(request: HttpRequest, sha256: str) -> HttpResponse:
    image = get_object_or_404(Image, pk=sha256)
    return _picture_page(request, image)


def _entry_form(entry: Entry, data: QueryDict | None = None) -> EntryForm:
    return EntryForm(data, instance=entry, auto_id=f"entry{entry.pk}_%s")


def _details(entry: Entry) -> list[str]:
    return [getattr(entry, name) for name in Entry.DETAILS]


def _picture_page(request: HttpRequest, image: Image, refused: tuple[EntryForm, Version] | None = None) -> HttpResponse:
    """With `refused`, that entry's form keeps what was typed."""
    entries = list(image.entries.select_related("collection").order_by("pk"))
    forms = {entry.pk: (_entry_form(entry), Version(None, entry, _details)) for entry in entries}
    status = 200
    if refused:
        form, version = refused
        forms[form.instance.pk] = refused
        status = version.status
    context = {
        "image": image,
        "drafted": image.captions.filter(origin=settings.CAPTIONER).exists(),
        "picture_text": PictureText.objects.filter(image=image).first(),
        "forms": list(forms.values()),
        "first": entries[0] if entries else None,
        "copies": Image.objects.filter(group=image.group).exclude(pk=image.pk).order_by("-width")[:24],
    }
    return render(request, "retrieval/bank/detail.html", context, status=status)


@require_POST
def picture_change(request: HttpRequest, sha256: str) -> HttpResponse:
    image = get_object_or_404(Image, pk=sha256)
    if "separate" in request.POST:
        editing.separate(image)
    else:
        editing.set_blocked(image, "block" in request.POST)
    return redirect(image)


@require_POST
@deletes
def entry_change(request: HttpRequest, pk: int) -> HttpResponse:
    entry = get_object_or_404(Entry, pk=pk)
    if "remove" in request.POST:
        editing.remove_entry(entry, Deleter.of(request))
        messages.success(request, f"Removed {entry.name}.")
        return redirect(entry.collection)
    version = Version(request, entry, _details)
    form = _entry_form(entry, request.POST)
    if form.is_valid():
        with suppress(StaleError), version.held():
            editing.edit_entry(entry, **form.cleaned_data)
    if form.errors or version.stale:
        return _picture_page(request, entry.image, refused=(form, version))
    messages.success(request, "Saved.")
    return redirect(entry.image)


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        files = form.cleaned_data.pop("pictures")
        try:
            return redirect(jobs.queue_import(user_of(request), files, **form.cleaned_data))
        except InputError as error:
            form.add_error("pictures", str(error))
    collections = Collection.objects.filter(kind=Collection.Kind.UPLOAD)
    return render(request, "retrieval/bank/upload.html", {"form": form, "collections": collections})


@require_POST
def embed(request: HttpRequest) -> HttpResponse:
    return redirect(embedding_jobs.queue_embedding(user_of(request)))


@require_POST
def reading_change(request: HttpRequest) -> HttpResponse:
    if "pause" in request.POST:
        stop_reading()
    else:
        queue_reading()
    return redirect("bank:list")


def collection_list(request: HttpRequest) -> HttpResponse:
    return render(request, "retrieval/bank/collections.html", {"collections": counted_collections()})


@deletes
def collection_change(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_object_or_404(Collection, slug=slug)
    if "delete" in request.POST:
        return redirect(jobs.queue_removal(Deleter.of(request), collection))
    form = CreditForm(request.POST or None)
    if form.is_valid():
        return redirect(jobs.queue_credits(user_of(request), collection, **form.cleaned_data))
    return render(request, "retrieval/bank/collection.html", {"collection": collection, "form": form})

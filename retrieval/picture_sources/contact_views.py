"""The page on which anyone gives the contact address for the first time, and the owner changes or withdraws it."""

from contextlib import suppress

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from enrich_site.access import user_of
from enrich_site.versions import StaleError, Version
from retrieval.models.web import WebContact
from retrieval.wikimedia.contact import ContactForm, change_contact, give_contact

TEMPLATE = "retrieval/picture_sources/contact.html"


def contact(request: HttpRequest) -> HttpResponse:
    stored = WebContact.objects.first()
    form = ContactForm(request.POST or None, initial={"address": stored.address} if stored else None)
    context = {"contact_form": form, "stored": stored, "operators_address": settings.WIKIMEDIA_CONTACT}
    is_change = "version" in request.POST
    if request.method == "POST" and (settings.WIKIMEDIA_CONTACT or bool(stored) != is_change):
        messages.warning(request, "Nothing was saved: the contact address was changed after you opened the page.")
        return redirect("web:contact")
    if stored is None:
        if not form.is_valid():
            return render(request, TEMPLATE, context)
        give_contact(form.cleaned_data["address"], user_of(request))
        messages.success(request, "Saved. Enrich can search the web.")
        return redirect(_next_page(request))

    version = Version(request, stored, lambda row: row.address)
    if request.method == "POST" and not user_of(request).is_superuser:
        raise PermissionDenied
    if "withdraw" in request.POST or form.is_valid():
        with suppress(StaleError), version.held():
            _overwrite(request, stored, form)
            return redirect("web:contact")
    return render(request, TEMPLATE, context | {"version": version}, status=version.status)


def _overwrite(request: HttpRequest, stored: WebContact, form: ContactForm) -> None:
    if "withdraw" in request.POST:
        stored.delete()
        messages.success(request, "Withdrawn. Enrich sends nothing until somebody gives an address.")
    else:
        change_contact(stored, form.cleaned_data["address"], user_of(request))
        messages.success(request, "Saved.")


def _next_page(request: HttpRequest) -> str:
    page = request.POST.get("next", "")
    if page.startswith("/") and url_has_allowed_host_and_scheme(page, allowed_hosts=None):
        return page
    return "web:gather"

"""The owner's page of accounts."""

from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from enrich_site.access import owner_only, user_of
from enrich_site.accounts.forms import InviteForm
from enrich_site.accounts.password_links import has_password_link, password_link_path, renew_password_link
from enrich_site.errors import InputError
from enrich_site.links import public_link
from enrich_site.models import User
from enrich_site.versions import StaleError, Version

LINK_ADVICE = (
    "Send it to them yourself. It lets them choose a password, once, within three days. "
    "Any link that was made for them before has stopped working."
)


@owner_only
def people(request: HttpRequest) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        form.instance.set_unusable_password()
        try:
            with transaction.atomic():
                person = form.save()
                renew_password_link(person)
            return redirect("password_link", person.pk)
        except IntegrityError:
            form.add_error("username", "Someone has just added this person.")
    rows = []
    for person in User.objects.order_by("folded_name", "pk"):
        rows.append({"person": person, "version": _version(request, person), "has_link": has_password_link(person)})
    return render(request, "site/people.html", {"form": form, "rows": rows})


@require_POST
@owner_only
def change_person(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User.objects.exclude(pk=user_of(request).pk), pk=pk)
    action = request.POST.get("action", "")
    try:
        with _version(request, person).held():
            _apply(person, action)
    except StaleError:
        messages.error(request, f"{person.username} was changed after you opened the page, so nothing was done.")
        return redirect("people")
    if action == "invite":
        return redirect("password_link", person.pk)
    return redirect("people")


@owner_only
@never_cache
def password_link(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    if not has_password_link(person):
        messages.info(request, f"{person.username} has no password link that still works.")
        return redirect("people")
    context = {
        "title": f"A link for {person.username}",
        "secret": public_link(request, password_link_path(person)),
        "advice": LINK_ADVICE,
        "back": "people",
    }
    return render(request, "site/secret.html", context)


def _apply(person: User, action: str) -> None:
    if action == "invite":
        renew_password_link(person)
    elif action in User.Role.values:
        person.role = action
        person.save(update_fields=["role"])
    elif action in ("suspend", "restore"):
        person.is_active = action == "restore"
        person.password_link_made_at = None  # Or restoring them would bring an old link back.
        person.save(update_fields=["is_active", "password_link_made_at"])
    else:
        raise InputError(f"“{action}” is nothing that can be done to an account.")


def _version(request: HttpRequest, person: User) -> Version:
    return Version(request, person, lambda row: [row.role, row.is_active, row.password_link_made_at])

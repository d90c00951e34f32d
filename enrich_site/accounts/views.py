from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from rest_framework.authtoken.models import Token

from enrich_site.access import owner_only, user_of
from enrich_site.accounts.forms import InviteForm
from enrich_site.accounts.people import invitation_path, sign_in_tokens
from enrich_site.links import public_link
from enrich_site.models import User


@login_not_required
def sign_in_link(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=pk, is_active=True).first()
    if user and sign_in_tokens.check_token(user, token):
        login(request, user)
    elif not request.user.is_authenticated:
        messages.error(request, "That link has been used or has expired.")
    return redirect("home")


def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form_class = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = form_class(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("account")
    return render(request, "site/account.html", {"form": form, "has_token": Token.objects.filter(user=user).exists()})


@require_POST
def replace_token(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    Token.objects.filter(user=user).delete()
    if "revoke" in request.POST:
        messages.success(request, "Your API token no longer works.")
        return redirect("account")
    context = {"title": "Your API token", "secret": Token.objects.create(user=user).key, "back": "account"}
    advice = "Send it as the header “Authorization: Token …”. It can do all that you can, and is shown only now."
    return render(request, "site/secret.html", {**context, "advice": advice})


@owner_only
def people(request: HttpRequest) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        form.instance.set_unusable_password()
        return _invitation(request, form.save())
    return render(request, "site/people.html", {"form": form, "people": User.objects.order_by("username")})


@require_POST
@owner_only
def change_person(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User.objects.exclude(pk=user_of(request).pk), pk=pk)
    action = request.POST.get("action")
    if action == "invite":
        return _invitation(request, person)
    if action in User.Role.values:
        person.role = action
    elif action in ("suspend", "restore"):
        person.is_active = action == "restore"
    person.save(update_fields=["role", "is_active"])
    return redirect("people")


def _invitation(request: HttpRequest, person: User) -> HttpResponse:
    context = {
        "title": f"A link for {person.username}",
        "secret": public_link(request, invitation_path(person)),
        "advice": "Send it to them yourself. It lets them choose a password, once, within three days.",
        "back": "people",
    }
    return render(request, "site/secret.html", context)

"""A person's own sign-in link, password and API token."""

import secrets

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from rest_framework.authtoken.models import Token

from enrich_site.access import user_of
from enrich_site.accounts import api_tokens
from enrich_site.accounts.people import sign_in_tokens
from enrich_site.models import User
from enrich_site.versions import StaleError, Version

TOKEN_ADVICE = (
    "Send it as the header “Authorization: Token …”. It can do all that you can. Copy it now: Enrich keeps no copy."
)
SAME_TOKEN = "This form had made a token already, and this is that one. To replace it, go back to your account."
TOKEN_CHANGED = "Your API token was changed after you opened that page, so nothing was done."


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
    context = {
        "form": form,
        "has_token": Token.objects.filter(user=user).exists(),
        "version": _token_version(request),
        "token_seed": secrets.token_urlsafe(),
    }
    return render(request, "site/account.html", context)


@require_POST
@never_cache
def replace_token(request: HttpRequest) -> HttpResponse:
    """Makes or revokes the token. A new one is shown in the reply itself, since it is not stored."""
    user = user_of(request)
    revoking = "revoke" in request.POST
    token = api_tokens.token_from_seed(user, request.POST.get("token_seed") or secrets.token_urlsafe())
    try:
        with _token_version(request).held():
            if revoking:
                api_tokens.revoke_token(user)
            else:
                api_tokens.set_token(user, token)
    except StaleError:
        if revoking or not api_tokens.is_token_of(user, token):
            messages.error(request, TOKEN_CHANGED)
            return redirect("account")
        messages.info(request, SAME_TOKEN)
    if revoking:
        messages.success(request, "Your API token no longer works.")
        return redirect("account")
    context = {"title": "Your API token", "secret": token, "advice": TOKEN_ADVICE, "back": "account"}
    return render(request, "site/secret.html", context)


def _token_version(request: HttpRequest) -> Version:
    user = User.objects.get(pk=user_of(request).pk)  # `request.user` is a proxy, which has no table to lock.
    return Version(request, user, lambda row: row.api_token_changed_at)

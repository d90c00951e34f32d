"""The first account, and links that sign somebody in without a password."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import PasswordResetTokenGenerator, default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from enrich_site.models import User


class SignInTokens(PasswordResetTokenGenerator):
    """A token works once, because signing in changes what it was made from, and for three days."""

    key_salt = "enrich_site.sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:  # type: ignore[override]
        return f"{user.pk}{user.password}{user.last_login and user.last_login.timestamp()}{timestamp}"


sign_in_tokens = SignInTokens()


def ensure_owner() -> User:
    """The first superuser, created without a password if there is none."""
    if owner := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        return owner
    powers = {"is_superuser": True, "is_staff": True, "is_active": True, "role": User.Role.RESEARCHER}
    return User.objects.update_or_create(
        username="owner", defaults=powers, create_defaults={**powers, "password": make_password(None)}
    )[0]


def sign_in_path(user: User) -> str:
    return reverse("sign_in_link", args=[user.pk, sign_in_tokens.make_token(user)])


def invitation_path(user: User) -> str:
    """Leads to a form that sets a password, so a mail scanner that opens it uses nothing up."""
    encoded = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("invitation", args=[encoded, default_token_generator.make_token(user)])

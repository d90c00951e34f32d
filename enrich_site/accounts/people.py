"""The first account, and links that sign somebody in without a password."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse

from enrich_site.models import User


class SignInTokens(PasswordResetTokenGenerator):
    """A token works once, because signing in changes what it was made from, and for three days."""

    key_salt = "enrich_site.sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:  # type: ignore[override]
        return f"{user.pk}{user.password}{user.last_login and user.last_login.timestamp()}{timestamp}"


sign_in_tokens = SignInTokens()


def ensure_owner() -> User:
    """The first superuser, created without a password if there is none."""
    owner = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()
    if owner:
        return owner
    powers = {"is_superuser": True, "is_staff": True, "is_active": True, "role": User.Role.RESEARCHER}
    new_account = {**powers, "username": "owner", "password": make_password(None)}
    owner, _ = User.objects.update_or_create(folded_name="owner", defaults=powers, create_defaults=new_account)
    return owner


def sign_in_path(user: User) -> str:
    return reverse("sign_in_link", args=[user.pk, sign_in_tokens.make_token(user)])

"""Links that let somebody choose a password. An account has one at a time."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_encode

from enrich_site.models import User

LIFETIME = timedelta(days=3)


def renew_password_link(user: User) -> None:
    """Start a new link, which ends the one before."""
    user.password_link_made_at = timezone.now()
    user.save(update_fields=["password_link_made_at"])


def has_password_link(user: User) -> bool:
    """Using the link signs its person in, and any sign-in ends it."""
    made_at = user.password_link_made_at
    if made_at is None or not user.is_active or made_at < timezone.now() - LIFETIME:
        return False
    return user.last_login is None or user.last_login < made_at


def password_link_path(user: User) -> str:
    """Leads to a form that sets a password, so a mail scanner that opens it uses nothing up."""
    encoded = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("invitation", args=[encoded, _token(user)])


class PasswordLinkTokens:
    """The `token_generator` of Django's view that sets a password."""

    def check_token(self, user: User, token: str | None) -> bool:
        return has_password_link(user) and constant_time_compare(_token(user), token or "")


def _token(user: User) -> str:
    content = f"{user.pk} {user.password} {user.password_link_made_at}"
    return salted_hmac(__name__, content, algorithm="sha256").hexdigest()[:40]

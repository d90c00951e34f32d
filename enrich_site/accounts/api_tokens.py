"""API tokens. The database holds only their hashes."""

import base64
import hashlib
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from rest_framework.authentication import TokenAuthentication, get_authorization_header
from rest_framework.authtoken.models import Token
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from enrich_site.models import User

HASH_PREFIX = "sha256$"
TOKEN_LENGTH = 40


def hash_token(token: str) -> str:
    """What is stored in its place. A token is 160 random bits, so it needs neither a salt nor a slow hash."""
    digest = base64.urlsafe_b64encode(hashlib.sha256(token.encode()).digest()).decode()
    return (HASH_PREFIX + digest)[:TOKEN_LENGTH]


def token_from_seed(user: User, seed: str) -> str:
    """The token that a form with this random seed makes. A second send can so show what was never stored."""
    return salted_hmac(__name__, f"{user.pk} {seed}", algorithm="sha256").hexdigest()[:TOKEN_LENGTH]


def is_token_of(user: User, token: str) -> bool:
    return Token.objects.filter(user=user, key=hash_token(token)).exists()


@transaction.atomic
def set_token(user: User, token: str) -> None:
    """Make this the user's only token."""
    revoke_token(user)
    Token.objects.create(user=user, key=hash_token(token))


@transaction.atomic
def revoke_token(user: User) -> None:
    User.objects.filter(pk=user.pk).update(api_token_changed_at=timezone.now())
    Token.objects.filter(user=user).delete()


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        found = super().authenticate(request)
        header = get_authorization_header(request).lower()
        # Or the browser's session would answer for a wrong token. "Basic" is meant for a proxy in front.
        if found is None and header and not header.startswith(b"basic "):
            raise AuthenticationFailed("Send the header “Authorization: Token …”: the word Token, a space, the token.")
        return found

    def authenticate_credentials(self, key: str) -> tuple[Any, Any]:
        return super().authenticate_credentials(hash_token(key))

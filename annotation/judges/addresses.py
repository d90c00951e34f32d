"""The addresses that judges may have. Only the site's owner changes the list."""

import re
from urllib.parse import urlsplit

from annotation.models.judges import AllowedAddress
from enrich_site.errors import InputError

ENDPOINT = "/chat/completions"
EXAMPLE = "http://127.0.0.1:11434/v1"
LONGEST = 300
PLAIN_ADDRESS = re.compile(r"https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?(/[a-z0-9._~/-]*)?", re.I | re.A)


def allow(typed: str) -> AllowedAddress:
    """Raises `InputError` for anything but a plain address, since a key in it would be shown to researchers."""
    url = typed.strip().rstrip("/").removesuffix(ENDPOINT)
    if len(url) > LONGEST or not PLAIN_ADDRESS.fullmatch(url):
        raise InputError(f"Give an address such as {EXAMPLE}, without a password, a key or a “?”.")
    try:
        urlsplit(url).port  # noqa: B018
    except ValueError as error:
        raise InputError(f"That is no address: {error}.") from error
    return AllowedAddress.objects.get_or_create(url=url)[0]


def allowed_urls() -> list[str]:
    return list(AllowedAddress.objects.order_by("url").values_list("url", flat=True))


def check_allowed(url: str) -> None:
    if not AllowedAddress.objects.filter(url=url).exists():
        raise InputError("The site’s owner does not allow this address for model judges.")

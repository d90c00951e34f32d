from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from enrich_site.errors import InputError


@contextmanager
def reported(request: HttpRequest, success: str = "") -> Iterator[None]:
    """For a button's action: its refusal, or its success, shows at the top of the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, success)

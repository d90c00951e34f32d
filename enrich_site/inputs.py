"""What no request may hold, whichever view it is for. docs/limits.md lists the limits."""

import json
import re
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.exceptions import BadRequest, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, QueryDict
from django.http.multipartparser import MultiPartParserError

from enrich_site.errors import InputError, TooLargeError

MAX_JSON_DEPTH = 32
FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
# PostgreSQL cannot hold a NUL, and half of a surrogate pair is not Unicode.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def check_head(request: HttpRequest) -> None:
    """Raise InputError if the address, a header or a cookie cannot be accepted."""
    _check_text(request.path, "The address")
    headers = [str(value) for name, value in request.META.items() if name.startswith("HTTP_")]
    _check_text("".join(headers), "A header")
    _check_text("".join(request.COOKIES.values()), "A cookie")
    if not request.META.get("QUERY_STRING"):
        return
    try:
        _check_fields(request.GET)
    except TooManyFieldsSent:
        raise _too_many_values() from None


def check_body(request: HttpRequest) -> None:
    """Raise InputError if the form or JSON cannot be accepted. A mistake of syntax is left to the view."""
    if request.META.get("CONTENT_LENGTH") in (None, "", "0"):
        return
    if "*" in (request.content_type or ""):  # The API would pick a parser by it, and not the one used here.
        raise InputError("The Content-Type must name one type, such as application/json.")
    try:
        if request.content_type in FORMS:
            _check_fields(_form_of(request))
        else:
            _check_json(request.body.decode(request.encoding or "utf-8", errors="replace"), "The JSON")
    except RequestDataTooBig:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20
        raise TooLargeError(f"Apart from files, a request may hold at most {limit} MB.") from None
    except TooManyFieldsSent:
        raise _too_many_values() from None
    except TooManyFilesSent:
        limit = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        raise InputError(f"A request may hold at most {limit} files. Send more as one zip.") from None
    except (MultiPartParserError, BadRequest, LookupError, UnicodeError) as error:
        raise InputError(f"The request cannot be read: {error}") from None


def _form_of(request: HttpRequest) -> QueryDict:
    """Django reads a form only from a POST. The API takes one with PUT and PATCH too, and reuses this one."""
    method = request.method
    request.method = "POST"
    try:
        return request.POST
    finally:
        request.method = method


def _check_fields(fields: QueryDict) -> None:
    for name, values in fields.lists():
        _check_text(name, "A field's name")
        place = f"The field “{name[:80]}”"
        for value in values:
            _check_text(value, place)
            if value.lstrip().startswith(("[", "{", '"')):  # A form carries a JSON field as text.
                _check_json(value, place)


def _check_json(text: str, place: str) -> None:
    # Counted before parsing, which takes a hundred bytes of memory for each value.
    structure = JSON_STRING.sub("", text)
    if sum(map(structure.count, ",[{")) > settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:
        raise _too_many_values()
    try:
        value = json.loads(text)
    except RecursionError:
        raise _too_deep(place) from None
    except ValueError:
        return
    _check_values([value], place, depth=0)


def _check_values(values: Iterable[Any], place: str, depth: int) -> None:
    if depth > MAX_JSON_DEPTH:
        raise _too_deep(place)
    for value in values:
        if isinstance(value, str):
            _check_text(value, place)
        elif isinstance(value, list):
            _check_values(value, place, depth + 1)
        elif isinstance(value, dict):
            for name, member in value.items():
                _check_text(name, place)
                _check_values([member], f"The field “{name[:80]}”" if depth == 0 else place, depth + 1)


def _check_text(text: str, place: str) -> None:
    found = UNSTORABLE.search(text)
    if found:
        what = "a null character" if found[0] == "\0" else "half of a surrogate pair"
        raise InputError(f"{place} holds {what} (U+{ord(found[0]):04X}), which cannot be stored. Remove it.")


def _too_many_values() -> InputError:
    return InputError(f"A request may hold at most {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} values.")


def _too_deep(place: str) -> InputError:
    return InputError(f"{place} is nested more than {MAX_JSON_DEPTH} levels deep.")

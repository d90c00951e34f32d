"""A write names the version that it saw, so a page that is out of date overwrites nothing.

A version is a digest of what the form shows. Changes to other parts of the same row therefore pass.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import models, transaction
from django.http import Http404, HttpRequest

from enrich_site.errors import InputError


class StaleError(InputError):
    """What a page wanted to change is no longer as that page showed it."""


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:20]


class Version:
    """The version of one form. `shown(row)` gives the stored values that the form would overwrite.

    Write inside `held()`, and put `partials/version.html` in the form. After a refusal the form carries the
    present version, so the person can look at what is stored and then save their own on purpose.
    `request` is None for a form that is drawn beside the one that was sent.
    """

    def __init__(self, request: HttpRequest | None, row: models.Model, shown: Callable[[Any], object]) -> None:
        self.row = row
        self.shown = shown
        self.seen = request.POST.get("version", "") if request else ""
        self.value = self.seen or digest(shown(row))
        self.stale = False

    @property
    def status(self) -> int:
        return 409 if self.stale else 200

    @contextmanager
    def held(self) -> Iterator[None]:
        """A transaction that locks the row. It raises `StaleError` unless the row is as the page saw it."""
        with transaction.atomic():
            self._compare(self._stored().select_for_update().first())
            yield
        self.value = digest(self.shown(self.row))

    def check(self) -> None:
        """Raise as `held` does, before work that is too long for a transaction."""
        self._compare(self._stored().first())

    def _stored(self) -> models.QuerySet[Any]:
        return type(self.row)._base_manager.filter(pk=self.row.pk)

    def _compare(self, stored: models.Model | None) -> None:
        if stored is None:
            raise Http404
        present = digest(self.shown(stored))
        if self.seen and self.seen != present:
            self.value = present
            self.stale = True
            raise StaleError("This was changed after you opened the page, so nothing was done. Look at it again.")

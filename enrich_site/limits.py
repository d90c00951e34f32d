"""Rate limits that hold across web processes."""

import hashlib
import ipaddress
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone

from enrich_site.models import Tally


def allow(key: str, limit: int, seconds: int) -> bool:
    """Count one attempt, and say whether it is among the first `limit` of its window."""
    now = timezone.now()
    window = Tally(key=_digest(key), expires=now + timedelta(seconds=seconds))
    stored = Tally.objects.filter(key=window.key)
    with transaction.atomic():
        stored.filter(expires__lt=now).delete()
        Tally.objects.bulk_create([window], ignore_conflicts=True)  # A window that is still open stays.
        counted = stored.filter(count__lt=limit).update(count=F("count") + 1)
    return counted == 1


def forgive(key: str) -> None:
    """Take back an attempt that turned out well."""
    Tally.objects.filter(key=_digest(key), count__gt=0).update(count=F("count") - 1)


def client_address(request: HttpRequest) -> str:
    """The visitor's address, which the server takes from a trusted proxy. One IPv6 network is one visitor."""
    address = request.META.get("REMOTE_ADDR", "")
    if ":" in address and "." not in address:
        return str(ipaddress.ip_network(f"{address.partition('%')[0]}/64", strict=False))
    return str(address)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()

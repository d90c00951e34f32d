import ipaddress
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import connection, transaction

from enrich_site.accounts.people import ensure_owner, sign_in_path
from enrich_site.commands import EnrichCommand
from enrich_site.jobs import queue
from enrich_site.jobs.registry import chores
from enrich_site.models import Job, User
from enrich_site.server import embedded_runner, listen, load_server
from enrich_site.views import DEMO_JOB


class Command(EnrichCommand):
    help = "Serve Enrich. Without CELERY_BROKER_URL, also run its jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-demo", action="store_true", help="do not build the demo on the first start")

    def handle(self, *, host: str, port: int, no_demo: bool, **options: Any) -> None:
        listener = listen(host, port)
        server = load_server()
        bound_host, bound_port = listener.getsockname()[:2]
        if not settings.PUBLIC_URL and bound_host != "127.0.0.1":
            settings.ALLOWED_HOSTS = ["*"]  # Visitors may know this machine by any of its names.
        address = settings.PUBLIC_URL or f"http://{_host_in_links(bound_host)}:{bound_port}"
        owner = _set_up(with_demo=not no_demo)

        self.stdout.write(f"Enrich is running at {address}/ with its data in {settings.DATA_DIR}")
        if owner.has_usable_password():
            self.stdout.write(f"Sign in as {owner.username} with your password, or run: enrich sign_in_link")
        else:
            self.stdout.write(f"Sign in with this link, which works once:\n\n    {address}{sign_in_path(owner)}\n")
        self.stdout.flush()
        connection.close()

        with embedded_runner(), suppress(KeyboardInterrupt):
            server.run([listener])


def _host_in_links(bound_host: str) -> str:
    bound = ipaddress.ip_address(bound_host)
    if bound.is_unspecified:
        return "127.0.0.1"
    if bound.version == 6:
        return f"[{bound}]"
    return str(bound)


@transaction.atomic
def _set_up(with_demo: bool) -> User:
    """Return the owner. The first start creates them, and queues the demo."""
    jobs = Job.objects.exclude(function__in=list(chores()))
    first_start = not User.objects.exclude(last_login=None).exists() and not jobs.exists()
    owner = ensure_owner()
    if first_start and with_demo:
        queue.add(DEMO_JOB, "Build the demo", owner, Job.Lane.GPU, {"user_id": owner.pk})
    return owner

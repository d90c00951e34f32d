from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from enrich_site.accounts.people import ensure_owner, sign_in_path
from enrich_site.commands import EnrichCommand
from enrich_site.errors import InputError
from enrich_site.models import User


class Command(EnrichCommand):
    help = "Print a link that signs a user in once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", help="default: the owner")
        parser.add_argument("--port", type=int, default=8000, help="the local server's port")

    def handle(self, *, username: str | None, port: int, **options: Any) -> None:
        user = User.objects.named(username) if username else ensure_owner()
        if user is None or not user.is_active:
            raise InputError(f"No active user is called {username!r}.")
        self.stdout.write((settings.PUBLIC_URL or f"http://127.0.0.1:{port}") + sign_in_path(user))

from contextlib import ExitStack

import pytest

from tests.factories.wikipedia import skipping_clock
from tests.web_stand_in.server import running


@pytest.fixture
def serve_web(db, settings, monkeypatch):
    """`serve_web(pictures)` points all sources at a stand-in, and returns it. Waits for a turn take no time."""
    with ExitStack() as stack:

        def serve(pictures, contact="operator@example.org", **options):
            options.setdefault("article_bytes", 100)
            stand_in = stack.enter_context(running(pictures, clock=skipping_clock(monkeypatch), **options))
            for name, value in stand_in.settings.items():
                setattr(settings, name, value)
            settings.WIKIMEDIA_CONTACT = contact
            return stand_in

        yield serve

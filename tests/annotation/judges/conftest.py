import pytest

from annotation.judges.addresses import allow
from tests.factories.judges import chat_stand_in


@pytest.fixture
def server(db, monkeypatch):
    """An allowed stand-in, which is tried three times without a pause."""
    monkeypatch.setattr("annotation.judges.client.WAITS", (0, 0))
    with chat_stand_in() as running:
        allow(running.url)
        yield running

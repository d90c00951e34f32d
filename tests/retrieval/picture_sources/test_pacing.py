import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection

from retrieval.picture_sources.openverse import OpenverseSource
from retrieval.picture_sources.web import WebPictures
from retrieval.wikimedia.fetch import UnreachableError
from retrieval.wikimedia.pacing import Limit, end_turn, seconds_to_wait, take_turn
from tests.factories.bank import photo
from tests.factories.wikipedia import skipping_clock
from tests.web_stand_in.library import Picture


@pytest.mark.postgres
@pytest.mark.django_db(transaction=True)
def test_connections_that_race_get_no_more_turns_than_there_are_places():
    limits = [Limit("at once", 3), Limit("hour", 5, 3600)]

    def take(_):
        with closing(connection):
            return take_turn(limits, 3600)

    granted = 0
    with ThreadPoolExecutor(6) as threads:
        for _ in range(6):
            turns = [leases for leases in threads.map(take, range(12)) if leases]
            assert len(turns) <= 3
            granted += len(turns)
            for leases in turns:
                end_turn(leases)
    assert granted == 5


def test_the_place_of_a_process_that_died_comes_free(db, monkeypatch):
    clock = skipping_clock(monkeypatch)
    limits = [Limit("at once", 1)]
    take_turn(limits, 16)
    assert seconds_to_wait(limits) > 0
    clock.sleep(16)
    assert take_turn(limits, 16)


def test_openverses_limits_hold_for_the_whole_site(serve_web):
    web = serve_web([])
    with closing(OpenverseSource("en")) as first, closing(OpenverseSource("en")) as second:
        for _ in range(10):
            web.clock.sleep(61)
            for source in [first, second] * 10:
                source.search("waves", 20)
            with pytest.raises(UnreachableError, match="Openverse is too busy"):
                first.search("waves", 20)
        web.clock.sleep(3600)
        with pytest.raises(UnreachableError, match=r"in about 22\.8 h"):
            second.search("waves", 20)
    assert (len(web.requests), web.refusals) == (200, [])


def test_thumbnails_come_two_at_a_time(serve_web):
    web = serve_web([Picture(f"{number}.jpg", photo(number), {"en": "Waves"}) for number in range(2)])
    with WebPictures("en") as sources:
        candidates = sources.suggest("waves", sources=["commons"]).candidates
        # Each request is answered only once the other has arrived.
        both = threading.Barrier(2)

        def meet(path):
            web.clock.sleep(1)
            both.wait(30)

        web.trouble = meet
        files = sources.thumbnails(candidates)
    assert [type(file) for file in files.values()] == [bytes, bytes]
    assert web.most_at_once["media"] == 2

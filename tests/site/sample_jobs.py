"""Job functions for the tests of the runner."""

import os
import signal
import time
from pathlib import Path

from enrich_site.errors import InputError
from enrich_site.jobs.queue import fan_out


def add(progress, a, b):
    return {"message": f"Sum: {a + b}", "url": "/jobs/"}


def double(number):
    if number < 0:
        raise InputError("No negative numbers")
    return number * 2


def refuse(progress):
    raise InputError("book.json: no sections")


def crash(progress):
    return 1 / 0


def lose_connection(progress):
    raise ConnectionError("storage is down")


def fill_disk(progress):
    raise OSError(28, "No space left on device")


def die(progress):
    os.kill(os.getpid(), signal.SIGKILL)


def count_for_ever(progress):
    progress.start("Counting", 10**9)
    while True:
        progress.advance()
        time.sleep(0.01)


def shard(progress, number, log):
    time.sleep(0.3)
    with open(log, "a") as file:
        print(number, os.getpid(), file=file)


def sharded(progress, count, log):
    done = {int(line.split()[0]) for line in Path(log).read_text().splitlines()}
    shards = [{"number": number, "log": log} for number in range(count) if number not in done]
    fan_out(progress, "tests.site.sample_jobs.shard", shards, "Shards")
    return {"message": "All shards done"}

"""Jobs for the tests of the runner."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from enrich_site.errors import InputError
from enrich_site.jobs.define import Result, job
from enrich_site.models import Job


@dataclass(frozen=True, kw_only=True)
class Doubled(Result):
    number: int


@job("sample.add")
def add(progress, a, b):
    return Result(message=f"Sum: {a + b}", url="/jobs/")


@job("sample.double", Job.Lane.ASK)
def double(progress, number) -> Doubled:
    if number < 0:
        raise InputError("No negative numbers")
    return Doubled(number=number * 2)


@job("sample.refuse")
def refuse(progress):
    raise InputError("book.json: no sections")


@job("sample.crash")
def crash(progress):
    return 1 / 0


@job("sample.lose_connection")
def lose_connection(progress):
    raise ConnectionError("storage is down")


@job("sample.fill_disk")
def fill_disk(progress):
    raise OSError(28, "No space left on device")


@job("sample.die")
def die(progress):
    os.kill(os.getpid(), signal.SIGKILL)


@job("sample.count_for_ever")
def count_for_ever(progress):
    progress.start("Counting", 10**9)
    while True:
        progress.advance()
        time.sleep(0.01)


@job("sample.shard")
def shard(progress, number, log):
    time.sleep(0.3)
    with open(log, "a") as file:
        print(number, os.getpid(), file=file)
    return Result()


@job("sample.sharded")
def sharded(progress, count, log):
    done = {int(line.split()[0]) for line in Path(log).read_text().splitlines()}
    shards = [{"number": number, "log": log} for number in range(count) if number not in done]
    shard.fan_out(progress, shards, "Shards")
    return Result(message="All shards done")

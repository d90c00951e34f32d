"""How benchmarks/scale.py times a command, a request and a job."""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from typing import NamedTuple

from django.conf import settings
from django.db import connection
from django.test import Client

from benchmarks.scale_cases import COMMANDS, changes, longest_section, pages
from benchmarks.tools import OPENSTAX, cpu_timer
from enrich_site.accounts.people import ensure_owner
from enrich_site.jobs.execution import work
from enrich_site.models import Job

REPEATED_ABOVE_SECONDS = 0.25


class Timing(NamedTuple):
    seconds: float
    name: str
    memory: str
    queries: str = ""
    longest_write: str = ""


class DatabaseMeter:
    """Counts this process's queries, and the longest that it holds SQLite's write lock, in CPU time."""

    def __init__(self):
        self.queries = 0
        self.longest_write = 0
        self.transaction_began = 0
        self.real_commit = connection.commit
        connection.execute_wrappers.append(self.execute)
        connection.commit = self.commit

    def execute(self, execute, sql, *rest):
        self.queries += 1
        started = time.process_time()
        result = execute(sql, *rest)
        if sql.startswith("BEGIN"):
            self.transaction_began = started
        elif not sql.startswith("SELECT"):
            self.longest_write = max(self.longest_write, time.process_time() - started)
        return result

    def commit(self):
        self.real_commit()
        self.longest_write = max(self.longest_write, time.process_time() - self.transaction_began)

    @contextmanager
    def timed(self, timings, name):
        """Add the block's `Timing` to the list."""
        self.queries = 0
        self.longest_write = 0
        peak_before = peak_megabytes(resource.getrusage(resource.RUSAGE_SELF))
        with cpu_timer() as spent:
            yield
        growth = peak_megabytes(resource.getrusage(resource.RUSAGE_SELF)) - peak_before
        timings.append(Timing(spent.seconds, name, f"+{growth}", str(self.queries), f"{self.longest_write:.2f}"))


def peak_megabytes(usage):
    return usage.ru_maxrss // 1024


def time_commands(timings, only):
    section = longest_section().key
    for command in COMMANDS:
        name = f"enrich {command}"
        if not re.search(only, name):
            continue
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as output:
            words = [word.format(data=OPENSTAX, section=section, scratch=scratch) for word in command.split()]
            child = subprocess.Popen([sys.executable, "-m", "enrich_site", *words], stdout=output, stderr=output)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                output.seek(0)
                name += f" FAILED: {output.read()[-200:]}"
        timings.append(Timing(usage.ru_utime + usage.ru_stime, name, str(peak_megabytes(usage))))


def time_requests(timings, only):
    settings.ASK_IN_PLACE = True
    meter = DatabaseMeter()
    client = Client(SERVER_NAME="localhost", raise_request_exception=False)
    client.force_login(ensure_owner())
    client.get("/")

    def request(method, path, data=None, note=""):
        """Time one request, and return whether it succeeded. One that did not is left out."""
        with meter.timed(timings, f"{method.upper()} {path}{note}"):
            response = getattr(client, method)(path, data)
            if response.streaming:
                for _ in response.streaming_content:
                    pass
        if response.status_code < 400:
            return True
        timings.pop()
        if response.status_code != 405:
            print(f"Not measured: {method.upper()} {path} gave {response.status_code}", file=sys.stderr)
        return False

    def run_jobs():
        while job := Job.objects.due().first():
            with meter.timed(timings, f"Job: {job.title}"):
                work(Job.objects.filter(pk=job.pk))

    run_jobs()
    for path in pages():
        if not re.search(only, f"GET {path}"):
            continue
        succeeded = request("get", path)
        if succeeded and timings[-1].seconds > REPEATED_ABOVE_SECONDS:
            request("get", path, note=", again")
    for method, path, data in changes(client):
        if re.search(only, f"{method.upper()} {path}"):
            request(method, path, data)
            run_jobs()

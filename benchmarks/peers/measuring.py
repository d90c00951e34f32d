"""The workload that every tool gets, and the instruments."""

import shutil
import ssl

import httpx
import psutil
from playwright.sync_api import sync_playwright

THINGS = [
    "green roof",
    "white arch",
    "red portal",
    "grey tower",
    "tall spire",
    "round dome",
    "stone lion",
    "oaken door",
]
SPAN = (4, 14)  # the first thing, in every task


def text(number):
    """A short span task: two sentences, different for each number."""
    first, second = THINGS[number % len(THINGS)], THINGS[number * 7 % len(THINGS)]
    return f"The {first} stands beside a {second}. It is entry {number} of the survey."


def client(url, **options):
    def check(response):
        if response.is_error:
            raise RuntimeError(f"{response.url}: {response.status_code} {response.read()[:300]!r}")

    no_roots = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Loading certificates is slow, and all here is plain HTTP.
    hooks = {"response": [check]}
    return httpx.Client(base_url=url, timeout=1200, trust_env=False, verify=no_roots, event_hooks=hooks, **options)


def cpu_of(service, action):
    """The CPU seconds that the server and all its children spend while `action` runs."""

    def used():
        server = psutil.Process(service.process.pid)
        return sum(sum(process.cpu_times()[:4]) for process in (server, *server.children(recursive=True)))

    before = used()
    action()
    return used() - before


def memory_of(service):
    return psutil.Process(service.process.pid).memory_info().rss / 2**20


def asset_bytes(open_task):
    """The uncompressed size of the script and stylesheet files that Chromium loads for `open_task(page)`."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        page, responses = browser.new_page(), []
        page.set_default_timeout(180_000)
        open_task(page)
        page.route("**/*", lambda route: route.continue_())  # Routing turns the cache off.
        page.on("response", lambda response: responses.append(response))
        page.reload(wait_until="networkidle")
        files = {r.url: r for r in responses if r.ok and r.request.resource_type in ("script", "stylesheet")}
        return sum(len(response.body()) for response in files.values())

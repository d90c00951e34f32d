"""A Wikipedia on loopback whose answers a test dictates. `tests.web_stand_in` has all sources, and a real search."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import pytest


@contextmanager
def loopback_server(answer):
    """Serves `answer(request) -> (status, headers, body)` and yields its address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = answer(self)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def figure(name, caption=""):
    target = "./File:" + quote(name.replace(" ", "_"))
    return (
        f'<figure typeof="mw:File/Thumb"><a href="{target}" class="mw-file-description">'
        f'<img resource="{target}" src="//upload.example/x.jpg" width="250" class="mw-file-element"></a>'
        f"<figcaption>{caption}</figcaption></figure>"
    )


class Clock:
    """Stands in for the `time` module, so that waiting is recorded and takes no time."""

    def __init__(self):
        self.now = 0.0

    def monotonic(self):
        return self.now

    time = monotonic

    def sleep(self, seconds):
        self.now += seconds + 1e-9


def skipping_clock(monkeypatch):
    clock = Clock()
    for module in ("wikimedia.pacing", "wikimedia.service", "picture_sources.gathering", "picture_sources.web"):
        monkeypatch.setattr(f"retrieval.{module}.time", clock)
    return clock


class StandIn:
    PER_RESPONSE = 2  # so that every list needs continuation

    def __init__(self, clock):
        self.url = ""
        self.clock = clock
        self.searches = {}
        self.articles = {}
        self.files = {}
        self.requests = []  # (time, path, headers)
        self.trouble = lambda path: None  # may return an answer to give instead

    def add_file(self, name, data, mime="image/jpeg", **metadata):
        metadata = {"LicenseShortName": "CC BY-SA 4.0", "Artist": '<a href="/wiki/User:A">A &amp; B</a>'} | metadata
        self.files[name] = {
            "data": data,
            "mime": mime,
            "thumburl": f"{self.url}/thumb/{quote(name)}/60px-thumbnail.jpg?utm_source=api",
            "width": 2000,
            "height": 1500,
            "descriptionurl": "https://commons.example/wiki/File:" + quote(name),
            "extmetadata": {key: {"value": value} for key, value in metadata.items() if value} or [],
        }

    def answer(self, request):
        self.requests.append((self.clock.now, request.path, request.headers))
        url = urlsplit(request.path)
        if trouble := self.trouble(request.path):
            return trouble
        if url.path == "/w/api.php":
            return 200, {}, json.dumps(self.query(dict(parse_qsl(url.query)))).encode()
        name = unquote(url.path.removesuffix("/1280px-thumbnail.jpg").rpartition("/")[2])
        if url.path.startswith("/thumb/") and self.files[name]["data"]:
            return 200, {}, self.files[name]["data"]
        if article := self.articles.get(name.replace("_", " ")):
            return 200, {"Content-Type": "text/html; charset=utf-8"}, article.encode()
        return 404, {}, b"{}"

    def query(self, given):
        assert (given["action"], given["formatversion"], given["maxlag"]) == ("query", "2", "5")
        key = "gsroffset" if "gsrsearch" in given else "iicontinue"
        start = int(given.get(key, 0))
        end = start + self.PER_RESPONSE
        if "gsrsearch" in given:
            titles = self.searches.get(given["gsrsearch"], [])
            query = {"pages": [{"ns": 0, "title": title, "index": titles.index(title)} for title in titles[start:end]]}
        else:
            titles = given["titles"].split("|")
            assert len(titles) <= 50
            # As on a Wikipedia in another language, the prefix comes back translated.
            local = {title: "Datei:" + title.removeprefix("File:") for title in titles}
            pages = [{"ns": 6, "title": title, "missing": True} for title in local.values()]
            for page in pages[start:end]:
                if file := self.files.get(page["title"].removeprefix("Datei:")):
                    page |= {"imagerepository": "shared", "imageinfo": [{k: file[k] for k in file.keys() - {"data"}}]}
            query = {"normalized": [{"from": old, "to": new} for old, new in local.items()], "pages": pages}
        more = {"continue": {key: end, "continue": "||"}} if end < len(titles) else {"batchcomplete": True}
        if "gsrsearch" in given:
            more["batchcomplete"] = True
        return {"query": query, **more}


@pytest.fixture
def wikipedia(db, settings, monkeypatch):
    stand_in = StandIn(skipping_clock(monkeypatch))
    with loopback_server(stand_in.answer) as stand_in.url:
        settings.WIKIPEDIA_URL = stand_in.url
        settings.WIKIMEDIA_CONTACT = "operator@example.org"
        yield stand_in

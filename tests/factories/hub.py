"""A stand-in for the Hugging Face hub, on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit


class Hub:
    """Serves one repository under any name but `no/such`."""

    def __init__(self):
        self.commits = {}
        self.main = ""
        self.requests = []
        self.down = False  # It closes every connection without an answer.
        self.dropped = ""  # This file's download breaks off.
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.hub = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def publish(self, folder):
        """Make the folder's files the newest commit, and return its hash."""
        paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        self.main = hashlib.sha1(b"".join(files.values())).hexdigest()
        self.commits[self.main] = files
        return self.main

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server.hub
        hub.requests.append(self.path)
        if hub.down:
            return
        path = urlsplit(self.path).path
        if "no/such" in path:
            self.answer(404, {"X-Error-Code": "RepoNotFound"})
        elif path.startswith("/api/models/"):
            self.describe(hub, path.partition("/revision/")[2] or "main")
        else:
            self.send_file(hub, *path.partition("/resolve/")[2].split("/", 1))

    def do_HEAD(self):
        self.do_GET()

    def describe(self, hub, revision):
        commit = hub.main if revision == "main" else revision
        if commit not in hub.commits:
            self.answer(404, {"X-Error-Code": "RevisionNotFound"})
            return
        siblings = [{"rfilename": file} for file in hub.commits[commit]]
        self.answer(200, {}, json.dumps({"id": "lab/model", "sha": commit, "siblings": siblings}).encode())

    def send_file(self, hub, revision, file):
        commit = hub.main if revision == "main" else revision
        data = hub.commits[commit].get(file)
        if data is None:
            self.answer(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
            return
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha256(data).hexdigest()}
        self.answer(200, headers, data, is_dropped=file == hub.dropped)

    def answer(self, status, headers, body=b"", is_dropped=False):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if is_dropped else body)

    def log_message(self, *arguments):
        pass

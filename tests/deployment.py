"""Real Enrich processes and their services, on loopback, for tests and benchmarks. Imports no Django."""

import glob
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]


class MissingProgram(Exception):
    pass


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s"
        time.sleep(0.1)
    return value


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Service:
    """A process that can be killed, with all its children, and started again."""

    def __init__(self, command, log, port=None, **options):
        self.command = [str(word) for word in command]
        self.log = log
        self.port = port
        self.options = options
        self.start()

    def start(self):
        with open(self.log, "ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)
        wait_for(lambda: self.process.poll() is not None or self.is_ready(), 600)
        assert self.process.poll() is None, self.log.read_text()

    def is_ready(self):
        return self.port is None or listens(self.port)

    def kill(self):
        if self.process.poll() is None:
            parent = psutil.Process(self.process.pid)
            family = [parent, *parent.children(recursive=True)]
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            self.process.wait()
            psutil.wait_procs(family, timeout=2)

    stop = kill


class Postgres(Service):
    def __init__(self):
        initdb = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
        if initdb is None:
            raise MissingProgram("PostgreSQL is not installed")
        self.programs = Path(initdb).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="enrich-postgres-"))
        options = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            options["user"] = "nobody"
        setup = [initdb, "-D", "db", "-U", "enrich", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, **options)
        port = free_port()
        command = [self.programs / "postgres", "-D", "db", "-p", port, "-h", "127.0.0.1", "-k", ""]
        super().__init__(command, self.folder / "log", port, **options)

    def _client(self, program, *arguments):
        command = [self.programs / program, "-h", "127.0.0.1", "-p", str(self.port), "-U", "enrich", *arguments]
        return subprocess.run(command, capture_output=True).returncode == 0

    def is_ready(self):
        return self._client("pg_isready")

    def new_database(self, copy_of="template1"):
        name = f"enrich_{uuid.uuid4().hex}"
        assert self._client("createdb", "--template", copy_of, name)
        return f"postgres://enrich@127.0.0.1:{self.port}/{name}"

    def stop(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        shutil.rmtree(self.folder)


class Deployment:
    """Enrich on SQLite with its embedded runner or, given a `Postgres`, on that with Redis and Celery.

    Use it in a `with` block, which stops everything it started.
    """

    def __init__(self, folder, postgres=None, program=(sys.executable, ROOT / "manage.py"), **environment):
        self.folder = Path(folder)
        self.postgres = postgres
        self.program = list(program)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.services = []
        self.environment = {
            **os.environ,
            "ENRICH_DATA_DIR": str(self.folder / "data"),
            "ENRICH_JOB_LEASE_SECONDS": "6",
            "DATABASE_URL": "",
            "CELERY_BROKER_URL": "",
            "ENRICH_S3_BUCKET": "",
        }
        if postgres:
            if not shutil.which("redis-server"):
                raise MissingProgram("Redis is not installed")
            port = free_port()
            self.redis = self.service(["redis-server", "--port", port, "--bind", "127.0.0.1", "--save", ""], port)
            self.environment["DATABASE_URL"] = postgres.new_database()
            self.environment["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{port}/0"
        self.environment |= {name: str(value) for name, value in environment.items()}
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        for service in reversed(self.services):
            service.stop()
            if error:
                print(" ".join(service.command), service.log.read_text()[-4000:], sep="\n", file=sys.stderr)

    def copy_database_of(self, other):
        """Before anything is started. It is much quicker than migrating an empty database."""
        if self.postgres:
            name = other.environment["DATABASE_URL"].rpartition("/")[2]
            self.environment["DATABASE_URL"] = self.postgres.new_database(copy_of=name)
        else:
            shutil.copytree(other.folder / "data", self.folder / "data")

    def service(self, command, port=None, **environment):
        log = self.folder / f"service-{len(self.services)}.log"
        environment = self.environment | {name: str(value) for name, value in environment.items()}
        self.services.append(Service(command, log, port, cwd=self.folder, env=environment))
        return self.services[-1]

    def run(self, *arguments, check=True):
        """Run an `enrich` command to its end."""
        command = list(map(str, [*self.program, *arguments]))
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done

    def python(self, code):
        """Run code with Django set up on the deployment's database, and return what it prints."""
        prelude = "from enrich_site.upgrade import upgrade_database; upgrade_database()\n"
        return self.run("shell", "--no-imports", "-c", prelude + code).stdout.strip()

    def start_web(self):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.web = self.service([*self.program, "start", "--no-demo", "--port", port], port)
        wait_for(lambda: "Sign in" in self.web.log.read_text())
        return self.web

    def start_worker(self, queues="default,gpu,web,ask,draft", **environment):
        return self.service([*self.program, "worker", "--queues", queues], **environment)

    def start(self):
        """The web process, and a worker if the set-up needs one."""
        self.start_web()
        self.worker = self.start_worker() if self.postgres else None
        return self

    def api(self):
        """An httpx client with the owner's token."""
        import httpx

        token = "made-up-for-tests"
        self.python(
            "from enrich_site.accounts.api_tokens import set_token\n"
            "from enrich_site.accounts.people import ensure_owner\n"
            f"set_token(ensure_owner(), {token!r})"
        )
        return httpx.Client(
            base_url=self.url, headers={"Authorization": f"Token {token}"}, timeout=120, trust_env=False
        )


def finished(api, job):
    """Wait for the job that an endpoint replied with, through any outage, and return its last state."""
    import httpx

    def ended():
        with suppress(httpx.TransportError):
            state = api.get(f"/api/jobs/{job['id']}/").json()
            return state if state.get("state") in ("done", "failed", "cancelled") else None

    return wait_for(ended, 240)

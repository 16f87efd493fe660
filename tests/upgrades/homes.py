"""A home, reached only as its users reach it: through commands and HTTP."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.fixtures.github_server import CLIENT_ID, CLIENT_SECRET

CHECKOUT = Path(__file__).parents[2]
NOWHERE = "http://127.0.0.1:9"
PATIENCE_SECONDS = 300
# A task holds a pickled function, or a dotted name that django-q looks up like this. If it won't unpickle, neither.
LIST_WORK = """if True:
    import json, pydoc
    from django_q.models import OrmQ, Schedule
    def resolves(func):
        return callable(pydoc.locate(func) if isinstance(func, str) else func)
    print(json.dumps({
        "tasks": [[str(row.task), resolves(row.task.get("func"))] for row in OrmQ.objects.all()],
        "schedules": {row.name: resolves(row.func) for row in Schedule.objects.all()},
    }))"""


@dataclass(frozen=True)
class Home:
    folder: Path
    github_url: str
    code: Path = CHECKOUT

    def python(self, *args, **variables):
        done = subprocess.run(**self._process(args, variables), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def run(self, *args):
        return self.python("-m", "unstarred_site", *args)

    def waiting_work(self):
        return json.loads(self.run("shell", "--no-imports", "-c", LIST_WORK))

    @contextmanager
    def running(self, *args):
        with subprocess.Popen(**self._process(["-m", "unstarred_site", *args], {})) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def browsing(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=PATIENCE_SECONDS)

        def answers():
            try:
                return client.get("/healthz").is_success
            except httpx.TransportError:
                return False

        with self.running("web", "--port", port) as web, client:
            wait_for(answers, web)
            yield client

    def _process(self, args, variables):
        environment = {
            **os.environ,
            "PYTHONPATH": str(self.code),
            "UNSTARRED_HOME": str(self.folder),
            "UNSTARRED_WEB_PROCESSES": "1",
            "DATABASE_URL": "",
            "SECRET_KEY": "",
            "GITHUB_CLIENT_ID": CLIENT_ID,
            "GITHUB_CLIENT_SECRET": CLIENT_SECRET,
            **dict.fromkeys(["GITHUB_URL", "GITHUB_API_URL"], self.github_url),
            **dict.fromkeys(["GITHUB_ARCHIVE_URLS", "UNSTARRED_GRAPH_URL", "UNSTARRED_TRENDING_URL"], NOWHERE),
            **variables,
        }
        return {"args": [sys.executable, "-P", *map(str, args)], "env": environment, "cwd": self.folder.parent}


def wait_for(condition, process):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.3)

"""kill -9 each process of a running site, idle and in the middle of jobs: `python benchmarks/faults.py`.

A job is caught at its worst moment, just before it commits, by holding a lock on the table that it is about to write.
The stars are the starter set's simulated ones, imported as if they were real.
"""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from urllib.request import urlopen

import psutil
import psycopg
from django.conf import settings
from django.db import Error, connection
from live_site import GitHub, running_site

from unstarred_site.cli import site
from unstarred_site.embedded import Server

PATIENCE_SECONDS = 300


def main() -> None:
    with GitHub() as github, running_site(github, None) as url:
        with site():
            from catalog.starter.interests import readers

            until(lambda: is_well(f"{url}/u/{next(iter(readers()))}"))
            kill_while_idle(f"{url}/u/{next(iter(readers()))}")
            kill_during_jobs(url, readers())
        with timed("up itself"):
            service("up").kill()
            until(lambda: not processes())


def kill_while_idle(shelf: str) -> None:
    victims = {
        "the database": database,
        "the database's keeper": lambda: service("keeper"),
        "a web process": lambda: forks(service("web"))[0],
        "gunicorn": lambda: service("web"),
        "an idle fast worker": lambda: forks(service("work fast"))[0],
        "an idle slow worker": lambda: forks(service("work slow"))[0],
        "the slow cluster": lambda: service("work slow"),
        "supervisord": lambda: service("supervisord -c"),
    }
    for name, find in victims.items():
        with timed(name):
            victim = find()
            # The keeper's child is the database, which carries on.
            family = [victim] if "keeper" in name else [victim, *victim.children(recursive=True)]
            victim.kill()
            until(lambda family=family: not set(family) & set(processes()))
            until(lambda: is_well(shelf))


def kill_during_jobs(url: str, readers: dict[str, list[str]]) -> None:
    from catalog.models import Star
    from recommender.models import ModelVersion

    rows = [f"real-{login},{name}\n" for login, names in readers.items() for name in names]
    (file := settings.HOME / "stars.csv").write_text("user,repo\n" + "".join(rows))
    real_stars = Star.objects.exclude(starrer__source="sample")
    real_versions = ModelVersion.objects.filter(sample=False).order_by("pk")
    shelf = f"/u/real-{next(iter(readers))}"

    with timed("the database, during an import"):
        interrupt(["import_stars", str(file)], "catalog_star", database)
        assert real_stars.count() == len(rows)
    with timed("a busy worker, during training"):
        interrupt(["train", "--activate"], "recommender_modelversion", lambda: service("train").parent())
        assert (statuses := [version.status for version in real_versions.all()]) == ["served"], statuses
    with second_machine() as other:
        first = cards(url + shelf)
        assert cards(other + shelf) == first
        with timed("a training run"):
            interrupt(["train", "--activate", "--seed", "1"], "recommender_modelversion", lambda: service("train"))
            assert [version.status for version in real_versions.all()] == ["retired", "served"]
            until(lambda: cards(url + shelf) == cards(other + shelf) != first)
        with timed("the database, during a switch"):
            interrupt(["refresh", "--serve", str(real_versions[0].pk)], "recommender_modelversion", database)
            assert [version.status for version in real_versions.all()] == ["served", "retired"]
            until(lambda: cards(url + shelf) == cards(other + shelf) == first)


def interrupt(line: list[str], table: str, find: Callable[[], psutil.Process]) -> None:
    from catalog import jobs
    from catalog.models import Job, JobRequest

    until(lambda: not JobRequest.objects.exists())
    with suppress(psycopg.OperationalError), psycopg.connect(os.environ["DATABASE_URL"]) as obstacle:
        obstacle.execute(f"LOCK TABLE {table} IN SHARE MODE")
        jobs.start(*line)
        waiting = "SELECT FROM pg_locks WHERE NOT granted AND relation = %s::regclass"
        until(lambda: obstacle.execute(waiting, [table]).rowcount)
        job = service(line[0])
        find().kill()
        until(lambda: job not in processes())
        obstacle.execute(waiting.replace("FROM", "pg_terminate_backend(pid) FROM"), [table])  # Its write, too.
    until(lambda: not JobRequest.objects.exists())
    assert Job.objects.get(name=line[0]).state == "done"


@contextmanager
def second_machine() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    shared = {"SECRET_KEY": settings.SECRET_KEY, "UNSTARRED_MODELS": str(settings.HOME / "models")}
    environment = {
        **os.environ,
        **shared,
        "UNSTARRED_HOME": str(settings.HOME / "second"),
        "UNSTARRED_WEB_PROCESSES": "1",
    }
    with subprocess.Popen([*settings.COMMAND_LINE, "--port", str(port)], env=environment, stdout=subprocess.PIPE) as up:
        try:
            up.stdout.readline()
            yield f"http://127.0.0.1:{port}"
        finally:
            up.terminate()
            up.communicate()


def is_well(shelf: str) -> bool:
    """A shelf is served, and both queues carry out a new task."""
    from django_q.tasks import async_task, result

    return bool(cards(shelf)) and all(result(async_task("os.getpid", cluster=q), wait=2000) for q in ("fast", "slow"))


def cards(shelf: str) -> list[str]:
    with urlopen(shelf, timeout=60) as page:
        return re.findall(r'<article [^>]*data-repo="([^"]+)"', page.read().decode())


def processes() -> list[psutil.Process]:
    """Those of our home, orphans included. PostgreSQL's are known by their working folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            place = process.environ().get("UNSTARRED_HOME") or process.cwd()
            if place.startswith(str(settings.HOME)) and process.pid != os.getpid():
                found.append(process)
    return found


def service(words: str) -> psutil.Process:
    return min(matching(processes(), words), key=psutil.Process.create_time)


def forks(parent: psutil.Process) -> list[psutil.Process]:
    return sorted(matching(parent.children(), "unstarred_site"), key=psutil.Process.create_time)


def matching(candidates: list[psutil.Process], words: str) -> Iterator[psutil.Process]:
    for process in candidates:
        with suppress(psutil.Error):
            if "python" in process.name() and re.search(rf"[ .]{words}( |$)", " ".join(process.cmdline())):
                yield process


def database() -> psutil.Process:
    return psutil.Process(Server(settings.HOME).pid())


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except (OSError, HTTPException, Error):
            connection.close()
        time.sleep(0.5)
    logs = [log.read_text()[-3000:] for log in settings.HOME.glob("logs/*.log")]
    sys.exit("\n".join([*logs, "It did not recover."]))


@contextmanager
def timed(victim: str) -> Iterator[None]:
    print(f"Killed {victim}", end="", flush=True)
    started = time.monotonic()
    yield
    print(f": well after {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    main()

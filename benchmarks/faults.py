"""kill -9 each process of a site, idle and in the middle of jobs, on two homes: `python benchmarks/faults.py`.

A job is caught at its worst moment, just before it commits, by holding a lock on the table that it is about to write.
GitHub and Claude are the tests' loopback ones. The imported stars are the sample's simulated ones.
"""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from http.client import HTTPException
from itertools import islice
from threading import Thread
from urllib.request import urlopen

import httpx
import psutil
import psycopg
from django.conf import settings
from django.db import Error, connection
from django.db.models import Sum
from django.utils import timezone
from live_site import GitHub, running_site

from tests.fixtures import claude_replies as replies
from tests.fixtures.claude import KEY, Claude
from unstarred_site.cli import site
from unstarred_site.embedded import Server

PATIENCE_SECONDS = 300
IMPORTED_PEOPLE = 100  # Too few stars for training to start by itself.
CRAWLED_PEOPLE, CRAWLED_REPOS = 6, 110
README = "A small program that finds files by name, much as find does."
BUDGET = 0.06  # US dollars: a few questions.


def main() -> None:
    with GitHub(latency=0.05) as github, Claude() as claude:
        Thread(target=claude.serve_forever, daemon=True).start()
        options = {
            "GITHUB_TOKEN": github.token_for(github.person("keeper")),
            "UNSTARRED_CRAWL_MINUTES": "0",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": claude.url,
            "UNSTARRED_CLAUDE_FOR_ANONYMOUS": "true",
            "UNSTARRED_CLAUDE_PERSON_BUDGET": str(BUDGET),
            "UNSTARRED_WEB_PROCESSES": "1",
        }
        with running_site(github, None, **options) as url:
            with site():
                exercise(url, github, claude)
            with timed("up itself"):
                service("up").kill()
                until(lambda: not processes())


def exercise(url: str, github: GitHub, claude: Claude) -> None:
    from django_q.models import OrmQ, Schedule

    from catalog.sample.interests import simulated_people

    shelf = f"{url}/u/{next(iter(simulated_people()))}"
    until(lambda: is_well(shelf))
    Schedule.objects.update(next_run=timezone.now() + timedelta(days=1))  # Only the jobs under test run.
    kill_while_idle(shelf)
    with second_machine() as (other, environment):
        share_a_crawl(github, environment)
        kill_during_a_crawl(github)
        share_the_quota(github, [url, other])
        share_the_budget(claude, [url, other])
        kill_during_a_batch(claude)
        kill_during_jobs(url, other, dict(islice(simulated_people().items(), IMPORTED_PEOPLE)))
    until(lambda: not OrmQ.objects.filter(key="slow").exists())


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


def share_a_crawl(github: GitHub, second_home: dict[str, str]) -> None:
    from catalog import jobs
    from catalog.models import Quota, Readme, Star

    repos = [github.repo(f"crawled/tool-{number}", readme=README) for number in range(CRAWLED_REPOS)]
    keeper = github.people["keeper"]
    keeper.star(repos[0])
    keeper.following = [github.person(f"crawled-{number}", repos) for number in range(CRAWLED_PEOPLE)]
    jobs.start("crawl")
    until(lambda: github.asked("/readme"))  # A crawl that finds nothing due ends at once.
    by_hand = subprocess.run([*settings.COMMAND_LINE, "crawl"], env=second_home, capture_output=True, text=True)
    until(is_quiet)
    its_share = int(re.findall(r"details of (\d+) repos", by_hand.stdout)[0])
    assert 0 < its_share < CRAWLED_REPOS == Readme.objects.count(), by_hand
    assert Star.objects.filter(starrer__source="github").count() == 1 + CRAWLED_PEOPLE * CRAWLED_REPOS
    assert not repeated(github), repeated(github)
    # Of two replies at once, the earlier count may be recorded last.
    quota = Quota.objects.get(credential__startswith="GITHUB_TOKEN", resource="core")
    assert 0 <= quota.remaining - (github.hourly - github.windows[keeper, "core"][0]) <= 1
    print(f"Two homes crawled with {len(github.calls)} requests, none twice. The second read {its_share} of the repos.")


def kill_during_a_crawl(github: GitHub) -> None:
    from catalog import jobs
    from catalog.models import Star, StarList

    news = github.repo("crawled/news", readme=README)
    for person in github.people.values():
        person.star(news)
    StarList.objects.update(due_at=timezone.now())
    github.calls.clear()
    with timed("a crawl"):
        interrupt(["crawl"], "catalog_star", lambda: service("crawl"))
        until(lambda: not StarList.objects.filter(leased_until__gt=timezone.now()).exists())
        jobs.start("crawl")  # The next on the schedule takes the page that was in flight.
        until(is_quiet)
        assert Star.objects.filter(repo__github_id=news.id).count() == len(github.people)
        assert len(repeated(github)) == 1, repeated(github)


def share_the_quota(github: GitHub, urls: list[str]) -> None:
    github.calls.clear()
    github.fail("/users/", 429, headers={"retry-after": "60"}, times=1)
    assert [httpx.get(f"{url}/u/stranger", timeout=60).status_code for url in urls] == [503, 503]
    assert len(github.calls) == 1
    print("GitHub refused one web process, and the other did not ask.")


def share_the_budget(claude: Claude, urls: list[str]) -> None:
    from librarian.models import Spend

    calls = []
    for url in urls * 6:
        with httpx.Client(base_url=url, timeout=60) as browser:
            browser.get("/librarian")
            form = {"question": "A web framework", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
            assert browser.post("/librarian", data=form).is_redirect
        calls.append(len(claude.requests))
    spent = Spend.objects.aggregate(cost=Sum("cost"))["cost"]
    assert calls[:2] == [1, 2] and calls[-1] == calls[-3] == Spend.objects.count() and spent <= BUDGET, calls
    print(f"Two web processes put {calls[-1]} of {len(calls)} questions to Claude, for ${spent:.3f} of ${BUDGET}.")


def kill_during_a_batch(claude: Claude) -> None:
    from catalog import jobs
    from catalog.models import Fingerprint, Readme
    from librarian.models import Batch, Spend

    def kill_its_sender() -> None:
        job = service("fingerprint")
        job.kill()
        until(lambda: job not in processes())

    claude.requests.clear()
    claude.default, claude.after_batch = lambda body: replies.fingerprint(), kill_its_sender
    with timed("fingerprint, before it knew that its batch was accepted"):
        jobs.start("fingerprint")
        until(is_quiet)
        assert (Batch.objects.get().remote_id, len(claude.batches)) == ("", 1)
    claude.end_batches()
    with timed("fingerprint, while it stored the results"):
        interrupt(["fingerprint"], "catalog_fingerprint", lambda: service("fingerprint"))
        stored = Fingerprint.objects.filter(repo__owner="crawled").count()
        assert stored == len(claude.requests) == Readme.objects.count() == CRAWLED_REPOS + 1
        assert Spend.objects.get(role="fingerprint").settled and not Batch.objects.exists()


def kill_during_jobs(url: str, other: str, people: dict[str, list[str]]) -> None:
    from catalog.models import Star
    from recommender.models import ModelVersion

    rows = [f"real-{login},{name}\n" for login, names in people.items() for name in names]
    (file := settings.HOME / "stars.csv").write_text("user,repo\n" + "".join(rows))
    real_stars = Star.objects.filter(starrer__source="imported")
    real_versions = ModelVersion.objects.filter(sample=False).order_by("pk")
    login = f"real-{next(iter(people))}"

    def both_serve(version: ModelVersion) -> bool:
        here, there = (httpx.get(f"{each}/api/v1/shelf/{login}", timeout=60).json() for each in (url, other))
        return here.get("model_version") == version.pk and here["results"] == there.get("results")

    with timed("the database, during an import"):
        interrupt(["import_stars", str(file)], "catalog_star", database)
        assert real_stars.count() == len(rows)
    with timed("a busy worker, during training"):
        interrupt(["train", "--activate"], "recommender_modelversion", lambda: service("train").parent())
        assert (statuses := [version.status for version in real_versions.all()]) == ["served"], statuses
        until(lambda: both_serve(real_versions[0]))
    with timed("a training run"):
        interrupt(["train", "--activate", "--seed", "1"], "recommender_modelversion", lambda: service("train"))
        assert [version.status for version in real_versions.all()] == ["retired", "served"]
        until(lambda: both_serve(real_versions[1]))
    with timed("the database, during a switch"):
        interrupt(["refresh", "--serve", str(real_versions[0].pk)], "recommender_modelversion", database)
        assert [version.status for version in real_versions.all()] == ["served", "retired"]
        until(lambda: both_serve(real_versions[0]))
    with timed("a busy cluster, as Ctrl-C does"):
        interrupt(["tidy"], "django_session", lambda: service("tidy").parent().parent(), signal.SIGTERM)


def interrupt(line: list[str], table: str, find: Callable[[], psutil.Process], how: int = signal.SIGKILL) -> None:
    from catalog import jobs
    from catalog.models import Job

    until(is_quiet)
    with suppress(psycopg.OperationalError), psycopg.connect(os.environ["DATABASE_URL"]) as obstacle:
        obstacle.execute(f"LOCK TABLE {table} IN SHARE MODE")
        jobs.start(*line)
        waiting = "SELECT FROM pg_locks WHERE NOT granted AND relation = %s::regclass"
        until(lambda: obstacle.execute(waiting, [table]).rowcount)
        job = service(line[0])
        find().send_signal(how)
        until(lambda: job not in processes())
        obstacle.execute(waiting.replace("FROM", "pg_terminate_backend(pid) FROM"), [table])  # Its write, too.
    until(is_quiet)
    assert Job.objects.get(name=line[0]).state == "done"


@contextmanager
def second_machine() -> Iterator[tuple[str, dict[str, str]]]:
    """Its address, and the environment of a command that is run there."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    shared = {"SECRET_KEY": settings.SECRET_KEY, "UNSTARRED_MODELS": str(settings.HOME / "models")}
    environment = {**os.environ, **shared, "UNSTARRED_HOME": str(settings.HOME / "second")}
    with subprocess.Popen([*settings.COMMAND_LINE, "--port", str(port)], env=environment, stdout=subprocess.PIPE) as up:
        try:
            up.stdout.readline()
            yield f"http://127.0.0.1:{port}", environment
        finally:
            up.terminate()
            up.communicate()


def is_well(shelf: str) -> bool:
    """A shelf is served, and both queues carry out a new task."""
    from django_q.tasks import async_task, result

    return bool(cards(shelf)) and all(result(async_task("os.getpid", cluster=q), wait=2000) for q in ("fast", "slow"))


def is_quiet() -> bool:
    from catalog.models import JobRequest

    return not JobRequest.objects.exists()


def repeated(github: GitHub) -> list[str]:
    requests = Counter(f"{call.path} {call.query}" for call in github.calls)
    return list((requests - Counter(set(requests))).elements())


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
    return sorted(
        matching(parent.children(), r"(unstarred_site|web_process|--multiprocessing-fork)"),
        key=psutil.Process.create_time,
    )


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
    logs = [log.read_text()[-3000:] for log in settings.HOME.glob("**/logs/*.log")]
    sys.exit("\n".join([*logs, "It did not recover."]))


@contextmanager
def timed(victim: str) -> Iterator[None]:
    print(f"Killed {victim}", end="", flush=True)
    started = time.monotonic()
    yield
    print(f": well after {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    main()

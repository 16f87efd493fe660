"""Visitors and chat streams through a retrain and a version switch: `UNSTARRED_HOME=... python benchmarks/load.py`.

Give it a spare copy of a home: it trains there, and books the stand-in Claude's answers as spent. Without
UNSTARRED_HOME it uses the sample. It exits with 1 if any request or job fails.
"""

import argparse
import random
import re
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import numpy as np
from traffic import OWN, Traffic, fetch, quiet_site

from tests.fixtures.claude import KEY, Claude
from tests.fixtures.claude_replies import Reply

STREAM_SECONDS = 15
TRAIN_SAMPLE = "from recommender import snapshots, training; training.train_sample(no_progress)"


class Run:
    """What the threads share. They only append, which is atomic."""

    def __init__(self) -> None:
        self.over, self.phase = threading.Event(), "before"
        self.times: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.versions: list[int] = []
        self.streams: list[float] = []

    def visit(self, client: httpx.Client, kinds: list[list[str]], repos: list[str], pause: float, seed: int) -> None:
        """One in ten steps of somebody signed in is to give feedback and undo it."""
        chance = random.Random(seed)
        while not self.over.wait(chance.uniform(0, 2 * pause)):
            steps = [(chance.choice(chance.choice(kinds)), "GET")]
            if repos and chance.random() < 0.1:
                entry = f"/api/v1/me/feedback/liked/{chance.choice(repos)}"
                steps = [(entry, "PUT"), ("/", "GET"), (entry, "DELETE")]
            for step in steps:
                self.attempt(partial(self.request, client, *step), self.times[self.phase])

    def chat(self, client: httpx.Client) -> None:
        while not self.over.wait(0.5):
            self.attempt(partial(ask, client), self.streams)

    def slow_reply(self, body: dict) -> Reply:
        self.over.wait(STREAM_SECONDS if body.get("stream") else 0)
        return Reply("Tell me more about what you need.")

    def request(self, client: httpx.Client, path: str, method: str) -> None:
        response = fetch(client, path, method)
        if path == "/":
            assert "data-repo=" in response.text, "A home page had no picks."
        elif path.startswith("/api/v1/shelf"):
            self.versions.append(response.json()["model_version"])

    def attempt(self, action: Callable[[], None], times: list[float]) -> None:
        started = time.perf_counter()
        try:
            action()
        except (httpx.HTTPError, AssertionError) as error:
            self.errors.append(f"{self.phase}: {type(error).__name__}: {str(error).partition(chr(10))[0]}")
        times.append(time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--visitors", type=int, default=20, help="Half of them are signed in.")
    parser.add_argument("--streams", type=int, default=10, help="Chat streams that are kept open besides.")
    parser.add_argument("--minutes", type=float, default=5, help="At least; it goes on until the switch is over.")
    parser.add_argument("--patience", type=float, default=45, help="Minutes after which it gives up on the jobs.")
    parser.add_argument("--pause", type=float, default=1, help="A visitor's mean seconds between requests.")
    parser.add_argument("--no-train", action="store_true", help="Leave out the retrain and the switch.")
    options, run = parser.parse_args(), Run()
    with Claude() as claude:
        claude.default = run.slow_reply
        threading.Thread(target=claude.serve_forever, daemon=True).start()
        budgets = {"UNSTARRED_CLAUDE_DAILY_BUDGET": "1000", "UNSTARRED_CLAUDE_PERSON_BUDGET": "1000"}
        with quiet_site(ANTHROPIC_BASE_URL=claude.url, ANTHROPIC_API_KEY=KEY, **budgets) as url:
            seconds = drive(run, Traffic(url, 200), options)
    report(run, seconds, options)
    sys.exit(bool(run.errors))


def drive(run: Run, traffic: Traffic, options: argparse.Namespace) -> float:
    public, names = list(traffic.public().values()), [repo.full_name for repo in traffic.repos]
    own = public + [[path] for path in OWN.values()]
    crowd = [
        partial(
            run.visit, *((traffic.client(n), own, names) if n % 2 else (traffic.client(), public, [])), options.pause, n
        )
        for n in range(options.visitors)
    ]
    crowd += [partial(run.chat, traffic.client(options.visitors + n)) for n in range(options.streams)]
    fetch(traffic.client(), "/")  # Waits for the model to load.
    started = time.monotonic()
    with ThreadPoolExecutor(len(crowd)) as pool:
        threads = [pool.submit(member) for member in crowd]
        try:
            if not options.no_train:
                time.sleep(6 * options.minutes)
                retrain_and_switch_back(run, started + 60 * options.patience)
            time.sleep(max(6 * options.minutes, started + 60 * options.minutes - time.monotonic()))
        finally:
            run.over.set()
    for thread in threads:
        thread.result()
    return time.monotonic() - started


def retrain_and_switch_back(run: Run, deadline: float) -> None:
    from catalog import jobs
    from catalog.models import JobRequest
    from recommender.models import ModelVersion

    first = ModelVersion.objects.served()
    train = ["shell", "-c", TRAIN_SAMPLE] if first.sample else ["train", "--activate"]  # `train` wants real people.
    for run.phase, line in {"retraining": train, "switching back": ["refresh", "--serve", str(first.pk)]}.items():
        print(run.phase.capitalize(), file=sys.stderr)
        jobs.start(*line)
        while (waiting := JobRequest.objects.filter(line=line)).exists() and time.monotonic() < deadline:
            time.sleep(1)
        served = ModelVersion.objects.served()
        if waiting.delete()[0] or (served == first) == (line is train):
            run.errors.append(f"{run.phase}: the job failed or ran out of time, and {served} is served.")
            return
        while served.pk not in run.versions[-3:] and time.monotonic() < deadline:
            time.sleep(1)
    run.phase = "after"


def ask(client: httpx.Client) -> None:
    asked = client.post("/librarian", data={"question": "A terminal file manager"}, headers={"HX-Request": "true"})
    stream = re.search(r'sse-connect="([^"]+)"', asked.raise_for_status().text)
    assert stream, "A question opened no stream."
    events = fetch(client, stream[1]).text
    assert "event: words" in events and "event: answer" in events, "A stream ended without Claude's answer."
    client.post(asked.headers["HX-Push-Url"] + "/delete")


def report(run: Run, seconds: float, options: argparse.Namespace) -> None:
    print("| phase | requests | median, ms | p95, ms | slowest, ms |\n|---|---:|---:|---:|---:|")
    for phase, times in run.times.items():
        median, p95, slowest = 1000 * np.percentile(times, [50, 95, 100])
        print(f"| {phase} | {len(times):,} | {median:.0f} | {p95:.0f} | {slowest:.0f} |")
    print(
        f"\n{options.visitors} visitors for {seconds:.0f} s, pausing {options.pause:g} s between requests on average."
    )
    print(f"{len(run.streams)} chat streams from a stand-in Claude, {sum(run.streams) / seconds:.1f} open on average.")
    print(f"Shelves by model version: {dict(Counter(run.versions))}.\nErrors: {len(run.errors)}.")
    for error, count in Counter(run.errors).most_common(20):
        print(f"{count:5} × {error}")


if __name__ == "__main__":
    main()

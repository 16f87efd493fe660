"""From pressing "Sign in with GitHub" to a shelf, against a loopback GitHub: `python benchmarks/first_shelf.py`."""

import argparse
import random
import re
import statistics
import time
from pathlib import Path

import httpx
from live_site import CLIENT_ID, CLIENT_SECRET, GitHub, real_latency, running_site

from unstarred_site.cli import site


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stars", type=int, default=5000)
    parser.add_argument("--latency", type=float, default=real_latency, help="Seconds a call. By default, GitHub's own.")
    parser.add_argument("--people", type=int, default=5)
    parser.add_argument("--home", type=Path, help="A spare copy of a home with a trained model. It is written to.")
    options = parser.parse_args()
    app = {"GITHUB_CLIENT_ID": CLIENT_ID, "GITHUB_CLIENT_SECRET": CLIENT_SECRET, "UNSTARRED_CRAWL_MINUTES": "0"}
    with GitHub(options.latency) as github, running_site(github, options.home, **app) as url, site():
        waits = []
        print("| person | first shelf | all stars | look-up of another |\n|---|---|---|---|")
        for number in range(options.people):
            wait_until_quiet()
            github.at_the_browser = invent(github, f"visitor-{number}", options.stars)
            stranger = invent(github, f"stranger-{number}", options.stars)
            with httpx.Client(base_url=url, follow_redirects=True, timeout=60) as browser:
                browser.get("/sign-in")
                form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
                started = time.perf_counter()
                require_shelf(browser.post("/login/github/", data=form))
                waits.append(time.perf_counter() - started)
                while "hx-get" in browser.get("/account/sync").text:
                    time.sleep(0.5)
                synced = time.perf_counter() - started
                assert len(browser.get("/account/export").json()["stars"]) == options.stars
            wait_until_quiet()
            started = time.perf_counter()
            require_shelf(httpx.get(f"{url}/u/{stranger.login}", timeout=60))
            print(f"| {number + 1} | {waits[-1]:.2f} s | {synced:.0f} s | {time.perf_counter() - started:.2f} s |")
        print(f"\nFirst shelf: median {statistics.median(waits):.2f} s, slowest {max(waits):.2f} s.")


def invent(github: GitHub, login: str, stars: int) -> object:
    """Every star is on a repo that the site has never seen, which is the most work."""
    from catalog.models import Repo

    models = list(Repo.objects.exclude(description="").order_by("pk").values("description", "language")[:5000])
    details = random.Random(login).choices(models, k=stars)
    return github.person(login, [github.repo(f"of-{login}/{login}-{n}", **each) for n, each in enumerate(details)])


def wait_until_quiet() -> None:
    from django_q.models import OrmQ

    from catalog.models import JobRequest
    from recommender.models import Snapshot

    while not Snapshot.objects.current() or JobRequest.objects.exists() or OrmQ.objects.filter(key="fast").exists():
        time.sleep(1)


def require_shelf(page: httpx.Response) -> None:
    assert len(re.findall("data-repo=", page.raise_for_status().text)) >= 10, f"{page.url} shows no shelf."


if __name__ == "__main__":
    main()

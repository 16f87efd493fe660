"""The requests that speed.py times and load.py mixes, drawn from a home's own people and repos with a fixed seed."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx
from django.db.models import Count
from first_shelf import wait_until_quiet
from live_site import GitHub, running_site

from unstarred_site.cli import site

HEAVY_STARS, HEAVY_PEOPLE = 3000, 10
ACCOUNTS = "benchmark:"  # No GitHub login has a colon.
OWN = {
    "own shelf, page": "/",
    "own shelf, API": "/api/v1/me/shelf",
    "own dossier, page": "/dossier",
    "own dossier, API": "/api/v1/me/dossier",
    "saved, page": "/saved",
    "feedback list, API": "/api/v1/me/feedback",
    "account, page": "/account",
}


@contextmanager
def quiet_site(**settings: str) -> Iterator[str]:
    """`unstarred up` on UNSTARRED_HOME, or on the sample in a throwaway home, once its first jobs are over."""
    home = Path(os.environ["UNSTARRED_HOME"]).expanduser() if os.environ.get("UNSTARRED_HOME") else None
    with (
        GitHub() as github,
        running_site(github, home, **settings) as url,
        site(one_thread=True),
    ):
        from django.contrib.auth.models import User

        from recommender.models import Snapshot

        ours = User.objects.filter(username__startswith=ACCOUNTS)
        ours.delete()
        wait_until_quiet()
        now = Snapshot.objects.current()
        kind = "The sample's simulated people" if now.version.sample else "Corpus"
        print(f"{kind}: {now.stars:,} stars, {now.people:,} people, {now.repos:,} repos. {os.cpu_count()} cores.\n")
        try:
            yield url
        finally:
            ours.delete()


class Traffic:
    def __init__(self, url: str, size: int) -> None:
        from catalog.models import Repo, Star
        from recommender.models import ModelVersion
        from recommender.versions.loading import corpus_people

        self.url, self.size, self.random = url, size, random.Random(0)
        counted = corpus_people(ModelVersion.objects.served().sample).annotate(total=Count("stars__repo"))
        everybody = list(counted.filter(total__gt=0).order_by("pk"))
        self.people = self.random.sample(everybody, min(size, len(everybody)))
        self.heavy = sorted(everybody, key=lambda person: abs(person.total - HEAVY_STARS))[:HEAVY_PEOPLE]
        # Drawn by star, so that a well-known repo comes up as often as it would with visitors.
        stars = Star.objects.filter(starrer__in=self.people, repo__in=Repo.objects.showable()).order_by("pk")
        ids = self.random.choices(list(stars.values_list("repo", flat=True)), k=10 * size)
        found = Repo.objects.in_bulk(ids)
        self.repos = [found[pk] for pk in dict.fromkeys(ids)]

    def public(self) -> dict[str, list[str]]:
        """Each kind of request that needs no account, with up to `size` addresses."""
        logins, heavy = ([quote(person.login) for person in group] for group in (self.people, self.heavy))
        names = [quote(repo.full_name) for repo in self.repos]
        words = [" ".join(repo.description.split()[:4])[:100] for repo in self.repos if repo.description]
        languages = sorted({repo.language for repo in self.repos} - {""}) or ["Python"]
        filters = [f"language={quote(each)}" for each in languages] + ["size=small", "active=year", "script=latin"]
        topics = [f"topic={quote(repo.topics[0])}" for repo in self.repos if repo.topics][: len(filters)]
        filters = self.random.sample(filters + topics, len(filters + topics))
        views = ["view=gems", "view=rising", "adventure=100", "page=3"]
        shelves = {
            "shelf": logins,
            "shelf, heavy starrers": heavy,
            "shelf, filtered": [f"{login}?{filters[n % len(filters)]}" for n, login in enumerate(logins)],
            "shelf, other views": [f"{login}?{views[n % len(views)]}" for n, login in enumerate(logins)],
        }
        both = {name: ("/u/{}", "/api/v1/shelf/{}", values) for name, values in shelves.items()} | {
            "shelf from 3 repos": ("/?{}", "/api/v1/shelf?{}", [self._three(names) for _ in logins]),
            "similar repos": ("/r/{}", "/api/v1/repos/{}/similar", names),
            "search": ("/search?q={}", "/api/v1/search?q={}", [quote(each) for each in words or names]),
            "search like a repo": (
                "/search?like={}",
                "/api/v1/search?like={}",
                [f"{name}&language={quote(self.random.choice(languages))}" for name in names],
            ),
        }
        rows = {}
        for name, (page, call, values) in both.items():
            rows[f"{name}, page"] = [page.format(value) for value in values[: self.size]]
            rows[f"{name}, API"] = [call.format(value) for value in reversed(values[-self.size :])]
        return rows | {
            "dossier, page": [f"/u/{login}/dossier" for login in logins],
            "dossier, API": [f"/api/v1/dossier/{login}" for login in logins],
            "typeahead": [f"/suggest?q={quote(repo.full_name.partition('/')[2][:4])}" for repo in self.repos],
            "home, page": ["/"],
            "about, page": ["/about"],
            "librarian, page": ["/librarian"],
            "schema, API": ["/api/v1/schema"],
        }

    def client(self, number: int | None = None) -> httpx.Client:
        """Anonymous or, given a number, signed in with that person's stars and holding a token too."""
        # A connection for each request, so that all the web processes get their share.
        client = httpx.Client(base_url=self.url, timeout=60, trust_env=False, headers={"Connection": "close"})
        if number is not None:
            self._sign_in(client, number)
        return client

    def _sign_in(self, client: httpx.Client, number: int) -> None:
        from django.contrib.auth.models import User
        from django.test import Client

        from accounts.models import Account
        from unstarred_site.api import tokens

        user = User.objects.create_user(f"{ACCOUNTS}{number}")
        Account.objects.create(user=user, starrer=self.people[number % len(self.people)], proof=Account.Proof.NONE)
        (browser := Client()).force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        csrf = "0" * 32
        client.headers["Cookie"] = f"sessionid={browser.cookies['sessionid'].value}; csrftoken={csrf}"
        client.headers.update({"X-CSRFToken": csrf, "Authorization": f"Bearer {tokens.issue(user, 'Benchmark')}"})

    def _three(self, names: list[str]) -> str:
        return "&".join(f"repo={name}" for name in self.random.choices(names, k=3))


def fetch(client: httpx.Client, path: str, method: str = "GET") -> httpx.Response:
    """Raises unless it succeeded. A redirect is no answer."""
    headers = {"HX-Request": "true"} if path.startswith("/suggest") else {}
    return client.request(method, path, headers=headers).raise_for_status()

"""What each kind of task does. It returns the people that it came across."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from catalog.crawl import archive
from catalog.crawl.people import RESERVE
from catalog.crawl.plan import Rank, add_tasks
from catalog.details import queue
from catalog.details.asking import ask_alone
from catalog.details.store import store_answers
from catalog.github.client import public_client, site_client
from catalog.github.errors import NotFound
from catalog.github.records import Person
from catalog.github.store import store_repos
from catalog.models import CrawlTask, Readme, Repo, Starrer

Kind = CrawlTask.Kind
DISCOVERY = (Kind.FOLLOWING, Kind.EVENTS, Kind.ARCHIVE, Kind.SEARCH)


def due(*kinds: Kind) -> QuerySet[CrawlTask]:
    return CrawlTask.objects.filter(kind__in=kinds, due_at__lte=Now()).order_by("rank", "due_at")


def run(task: CrawlTask) -> list[Person]:
    action, again_in = ACTIONS[Kind(task.kind)]
    found = None
    with suppress(NotFound):
        found = action(task.starrer or task.repo or task.name.partition(":")[2])
    CrawlTask.objects.filter(pk=task.pk).update(due_at=timezone.now() + again_in)
    return found or []


def _following(starrer: Starrer) -> list[Person]:
    return public_client(starrer.github_id, RESERVE).following(starrer.login)


def _events(repo: Repo) -> list[Person]:
    return site_client(RESERVE).recent_starrers(repo.full_name)


def _search(query: str) -> None:
    """The last resort: new and popular repos always have recent stars among their events."""
    keys = store_repos(site_client(RESERVE).search(query))
    add_tasks(Kind.EVENTS, Repo.objects.filter(pk__in=keys.values()), Rank.ANYWHERE)


def _own_repos(starrer: Starrer) -> None:
    store_repos(site_client(RESERVE).own_repos(starrer.login))


def _details(repo: Repo) -> None:
    """The README is asked for only after the repo is seen to be public, since GITHUB_TOKEN may see private ones."""
    client = site_client(RESERVE)
    details = ask_alone(client, repo.full_name, repo.github_id)
    keys = store_answers({repo: details})
    if not details:
        return
    key = keys[details.id]
    add_tasks(Kind.BATCH, [Repo(pk=key)], queue.Rank.RELEASE)
    fetched = {"text": client.readme(details.full_name), "fetched_at": timezone.now()}
    readme, created = Readme.objects.get_or_create(repo_id=key, defaults=fetched)
    if not created and readme.text != fetched["text"]:  # Otherwise it keeps the date on which it was first known.
        Readme.objects.filter(pk=key).update(**fetched)


ACTIONS: dict[Kind, tuple[Callable[..., list[Person] | None], timedelta]] = {
    Kind.FOLLOWING: (_following, timedelta(days=30)),
    Kind.EVENTS: (_events, timedelta(days=3)),
    Kind.ARCHIVE: (archive.starrers_in, timedelta(days=2)),
    Kind.SEARCH: (_search, timedelta(days=1)),
    Kind.OWN_REPOS: (_own_repos, timedelta(days=30)),
    Kind.DETAILS: (_details, timedelta(days=30)),
}

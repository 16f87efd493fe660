"""Fetching the details of repos that are on show, in the background and in batches."""

import time
from contextlib import suppress
from datetime import datetime, timedelta
from enum import IntEnum

from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django_q.models import Schedule
from django_q.tasks import async_task

from catalog.details.asking import AT_ONCE, ask_alone, ask_together
from catalog.details.store import store_answers
from catalog.github.client import site_client
from catalog.github.credentials import ANONYMOUS, site_credential
from catalog.github.errors import Forbidden, GitHubError, RateLimited
from catalog.jobs.locks import try_lock
from catalog.models import CrawlTask

TURN_SECONDS = 10  # Then other tasks get the worker.
RETRY = timedelta(minutes=2)
RESERVE = 0.1
RESERVE_WITHOUT_TOKEN = 0.75  # Of the 60 requests an hour that look-ups need.


class Rank(IntEnum):
    SHOWN = 0
    RELEASE = 1  # It has details, but only a batch tells its latest release.
    ALONE = 2  # A batch left it open.


def wake() -> None:
    async_task(fetch_queued, cluster="fast")


def resume() -> None:
    if _queued().exists():
        wake()


def fetch_queued() -> None:
    """A task. One runs at a time, and looks again after letting go of its lock, so it misses nothing."""
    deadline = time.monotonic() + TURN_SECONDS
    while _due().exists():
        if time.monotonic() > deadline:
            wake()
            return
        with try_lock("details") as taken:
            if not taken:
                return
            _take_a_step()
    if waiting := _queued().order_by("due_at").first():
        _wake_at(waiting.due_at)


def _queued() -> QuerySet[CrawlTask]:
    return CrawlTask.objects.filter(kind=CrawlTask.Kind.BATCH)


def _due() -> QuerySet[CrawlTask]:
    """Whoever came last is the likeliest to be still looking."""
    return _queued().filter(due_at__lte=Now()).order_by("rank", "-due_at", "name").select_related("repo")


def _take_a_step() -> None:
    together = list(_due().exclude(rank=Rank.ALONE)[:AT_ONCE])
    try:
        if together:
            _fetch_together(together)
        elif task := _due().first():
            _fetch_alone(task)
    except GitHubError as error:
        held_up = _due().exclude(rank=Rank.ALONE) if together else _due().filter(rank=Rank.ALONE)
        held_up.update(due_at=error.until if isinstance(error, RateLimited) else timezone.now() + RETRY)


def _fetch_together(tasks: list[CrawlTask]) -> None:
    repos = {task.repo.full_name: task.repo for task in tasks if task.repo and task.repo.listed}
    answers = ask_together(site_client(RESERVE), list(repos)) if repos else {}
    store_answers({repos[name]: details for name, details in answers.items()})
    still_open = [repo for name, repo in repos.items() if name not in answers and repo.name_only]
    asked = _queued().filter(pk__in=[task.pk for task in tasks])
    asked.exclude(repo__in=still_open).delete()
    asked.update(rank=Rank.ALONE)


def _fetch_alone(task: CrawlTask) -> None:
    client = site_client(RESERVE_WITHOUT_TOKEN if site_credential() == ANONYMOUS else RESERVE)
    if (repo := task.repo) and repo.listed and repo.name_only:
        with suppress(Forbidden):  # A token may be kept out of one organisation.
            store_answers({repo: ask_alone(client, repo.full_name, repo.github_id)})
    task.delete()


def _wake_at(moment: datetime) -> None:
    once = {"func": f"{__name__}.fetch_queued", "cluster": "fast", "schedule_type": Schedule.ONCE}
    with try_lock("details' schedule") as taken:
        if taken:
            Schedule.objects.update_or_create(name="details", defaults={**once, "next_run": moment})

"""Decides which tasks are worth running, and in what order. Only public stars have a say."""

from collections.abc import Iterable
from datetime import timedelta
from enum import IntEnum
from itertools import chain, zip_longest

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from catalog.github.client import token_owner
from catalog.identity import one_writer
from catalog.models import CrawlTask, Repo, Star, StarList, Starrer

Kind = CrawlTask.Kind
RECENT = timedelta(days=30)
RECENT_WEIGHT = 5
LEADS = 100  # Of each kind, at a time.
SHOWN = 40_000  # The most starred repos, whose README and details are kept fresh before any page shows them.
DETAILS_AT_ONCE = 2000


class Rank(IntEnum):
    """Where to look for people. A small site should be of use to its own visitors first."""

    VISITORS = 0
    ARCHIVE = 1
    CORPUS = 2
    ANYWHERE = 3


@transaction.atomic
def add_tasks(kind: Kind, subjects: Iterable[Starrer | Repo | str], rank: int | None = 0) -> None:
    """Tasks that exist keep their time. Without a `rank`, they are ranked in the order given."""
    tasks = [
        CrawlTask(
            name=f"{kind}:{getattr(subject, 'pk', subject)}",
            kind=kind,
            starrer=subject if isinstance(subject, Starrer) else None,
            repo=subject if isinstance(subject, Repo) else None,
            rank=position if rank is None else rank,
        )
        for position, subject in enumerate(subjects)
    ]
    one_writer()
    CrawlTask.objects.bulk_create(tasks, update_conflicts=True, unique_fields=["name"], update_fields=["rank"])


def plan_discovery() -> None:
    """From the weakest leads to the strongest, so that one which is both keeps the better rank."""
    now, owner = timezone.now(), token_owner()
    people = Starrer.objects.real_corpus().filter(source=Starrer.Source.GITHUB).exclude(github_id=None)
    visitors = people.filter(Q(star_list__maintainer=StarList.Maintainer.ACCOUNT) | Q(github_id=owner and owner.id))
    add_tasks(Kind.SEARCH, [f"created:>{now - RECENT:%Y-%m-%d}"], Rank.ANYWHERE)
    for group, rank in ((people, Rank.CORPUS), (visitors, Rank.VISITORS)):
        add_tasks(Kind.FOLLOWING, group.exclude(pk__in=_waiting(Kind.FOLLOWING, "starrer"))[:LEADS], rank)
        add_tasks(Kind.EVENTS, _lately_starred(group), rank)
    # Hours that were missed.
    CrawlTask.objects.filter(kind=Kind.ARCHIVE, due_at__lte=now, leased_until__lte=now).delete()
    if settings.GITHUB_ARCHIVE_URLS:
        hours = (now - timedelta(hours=back) for back in (2, 3, 24))  # An hour appears some time after it ends.
        add_tasks(Kind.ARCHIVE, (f"{hour:%Y-%m-%d}-{hour.hour}" for hour in hours), Rank.ARCHIVE)


def plan_details() -> None:
    """For the repos on show and those likeliest to be, in turn. Those that are gone stay in: they may come back."""
    now = timezone.now()
    recent = Q(starred_at__gte=now - RECENT, exact=True)
    scores = (
        Star.objects.filter(starrer__in=Starrer.objects.real_corpus())
        .values("repo")
        .annotate(score=Count("*") + RECENT_WEIGHT * Count("repo", filter=recent))
        .order_by("-score", "repo")
    )
    likeliest = scores.values_list("repo", flat=True)[:SHOWN]
    on_show = Repo.objects.filter(shown_on__gte=now - RECENT, sample=False).order_by("-shown_on", "pk")
    keys = dict.fromkeys(filter(None, chain(*zip_longest(on_show.values_list("pk", flat=True), likeliest))))
    # The contest's names date from 2009, and many are placeholders.
    checkable = Repo.objects.filter(listed=True, blocked=False, contest_id=None)
    due = set(checkable.filter(pk__in=keys).values_list("pk", flat=True))
    due -= set(_waiting(Kind.DETAILS, "repo").values_list("repo", flat=True))
    first = [key for key in keys if key in due][:DETAILS_AT_ONCE]
    add_tasks(Kind.DETAILS, (Repo(pk=key) for key in first), rank=None)


def _lately_starred(people: QuerySet[Starrer]) -> QuerySet[Repo]:
    stars = Star.objects.filter(starrer__in=people, exact=True).exclude(repo__in=_waiting(Kind.EVENTS, "repo"))
    newest = list(stars.order_by("-starred_at").values_list("repo", flat=True)[: LEADS * 5])
    busiest = F("stargazers_count").desc(nulls_last=True)
    return Repo.objects.showable().filter(pk__in=newest).order_by(busiest)[:LEADS]


def _waiting(kind: Kind, subject: str) -> QuerySet:
    """The subjects whose task has been run and is not due again yet."""
    return CrawlTask.objects.filter(kind=kind, due_at__gt=timezone.now()).values(subject)

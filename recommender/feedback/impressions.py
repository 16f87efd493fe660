"""The log of what each person was shown, from which picks tire or count as new.

Only earlier visits count, so nothing moves while somebody pages through their shelf.
"""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Case, F, QuerySet, When
from django.utils import timezone

from recommender.models import Impression, Visit
from recommender.picks import Shelf

PAUSE = timedelta(minutes=30)  # A longer one ends the visit.
MEMORY = timedelta(days=90)
MAX_PER_PERSON = 3000
FREE_VISITS = 2
FATIGUE_PER_VISIT = 0.5  # In log-odds.
MAX_FATIGUE = 4.0


def fatigue(user: User) -> dict[int, float]:
    """How far each repo sinks for having been shown often and left alone."""
    tired = _before(user, _visit_start(user)).filter(earlier__gt=FREE_VISITS).values_list("repo", "earlier")
    return {repo: min((earlier - FREE_VISITS) * FATIGUE_PER_VISIT, MAX_FATIGUE) for repo, earlier in tired}


@transaction.atomic
def record(user: User, shelf: Shelf) -> set[int]:
    """Log a page of picks, and return those that are new since the last visit. On a first visit none is."""
    start = _visit_start(user)
    visit = Visit(user=user, started_at=start, seen_at=timezone.now())
    _upsert([visit], ["user"], ["started_at", "seen_at"])
    earlier = dict(_before(user, start).values_list("repo", "earlier"))
    shown = [
        Impression(
            user=user,
            repo=pick.repo,
            visits=earlier.get(pick.repo.pk, 0) + 1,
            shown_at=start,
            version_id=shelf.version_id,
            probability=pick.probability,
        )
        for pick in shelf.picks
    ]
    if shown:
        _upsert(shown, ["user", "repo"], ["visits", "shown_at", "version_id", "probability"])
    if len(earlier) + len(shown) > MAX_PER_PERSON:
        forgotten = user.impressions.order_by("-shown_at", "-pk")[MAX_PER_PERSON:]
        Impression.objects.filter(pk__in=forgotten).delete()
    return {each.repo_id for each in shown if each.visits == 1} if any(earlier.values()) else set()


def ongoing(user: User) -> QuerySet[Visit]:
    return Visit.objects.filter(user=user, seen_at__gt=timezone.now() - PAUSE)


def _visit_start(user: User) -> datetime:
    return ongoing(user).values_list("started_at", flat=True).first() or timezone.now()


def _before(user: User, start: datetime) -> QuerySet:
    return user.impressions.annotate(earlier=F("visits") - Case(When(shown_at__gte=start, then=1), default=0))


def _upsert(rows: list, key: list[str], fields: list[str]) -> None:
    type(rows[0]).objects.bulk_create(rows, update_conflicts=True, unique_fields=key, update_fields=fields)

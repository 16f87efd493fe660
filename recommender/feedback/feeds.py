"""A private feed of ten picks a week that the person has not seen."""

from dataclasses import replace
from datetime import timedelta
from secrets import token_urlsafe

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from catalog.models import Repo
from recommender import serving
from recommender.feedback.visitors import visitor_of
from recommender.models import Feed, FeedEntry
from recommender.picks import Options, Visitor

PER_WEEK = 10
WEEKS_LISTED = 8
MEMORY = timedelta(days=365)


def issue(user: User) -> Feed:
    """Give the feed a new address. Any old one stops working."""
    return Feed.objects.update_or_create(user=user, defaults={"token": token_urlsafe()})[0]


def revoke(user: User) -> None:
    Feed.objects.filter(user=user).delete()


def entries(user: User, options: Options = Options()) -> list[FeedEntry]:
    """The newest first. A week's picks are chosen when a reader first asks, and then stay as they are."""
    visitor = visitor_of(user)
    _fill_week(user, visitor, options)
    wanted = Repo.objects.showable().exclude(pk__in=visitor.dismissed)
    listed = user.feed_entries.filter(repo__in=wanted).select_related("repo__fingerprint")
    return list(listed.order_by("-created_at", "pk")[: PER_WEEK * WEEKS_LISTED])


@transaction.atomic
def _fill_week(user: User, visitor: Visitor, options: Options) -> None:
    Feed.objects.select_for_update().filter(user=user).first()  # Two readers at once must not both choose.
    now = timezone.now()
    if user.feed_entries.filter(created_at__date__gte=now.date() - timedelta(days=now.weekday())).exists():
        return
    seen = user.impressions.values_list("repo", flat=True).union(user.feed_entries.values_list("repo"))
    unseen = serving.shelves.shelf(
        replace(visitor, hidden=visitor.hidden.union(seen)), replace(options, limit=PER_WEEK)
    )
    FeedEntry.objects.bulk_create(
        FeedEntry(user=user, repo=pick.repo, created_at=now, reason=str(pick.reasons[0]) if pick.reasons else "")
        for pick in unseen.picks
    )

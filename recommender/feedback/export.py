"""The recommender's share of a person's export. The feed's token is a credential, and stays out."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import F

from recommender.models import Feed, Visit

NAME = {"full_name": F("repo__full_name")}


def sections(user: User) -> dict[str, Any]:
    return {
        "feedback": _feedback(user),
        "mutes": _mutes(user),
        "reports": _reports(user),
        "impressions": _impressions(user),
        "visit": _visit(user),
        "feed": _feed(user),
    }


def _feedback(user: User) -> list[Any]:
    return list(user.feedback.order_by("created_at").values("kind", "created_at", **NAME))


def _mutes(user: User) -> list[Any]:
    return list(user.mutes.order_by("kind", "name").values("kind", "name"))


def _reports(user: User) -> list[Any]:
    return list(user.reports.order_by("created_at").values("reason", "note", "created_at", "closed", **NAME))


def _impressions(user: User) -> list[Any]:
    return list(user.impressions.order_by("shown_at").values("visits", "shown_at", "probability", **NAME))


def _visit(user: User) -> Any:
    return Visit.objects.filter(user=user).values("started_at", "seen_at").first()


def _feed(user: User) -> dict[str, Any]:
    entries = user.feed_entries.order_by("created_at").values("created_at", "reason", **NAME)
    return {"on": Feed.objects.filter(user=user).exists(), "entries": list(entries)}

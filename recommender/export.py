"""The recommender's share of a person's export. The feed's token is a credential, and stays out."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import F

from accounts.export import section
from recommender.models import Feed, Visit

NAME = {"full_name": F("repo__full_name")}


@section("feedback")
def _feedback(user: User) -> list[Any]:
    return list(user.feedback.order_by("created_at").values("kind", "created_at", **NAME))


@section("mutes")
def _mutes(user: User) -> list[Any]:
    return list(user.mutes.order_by("kind", "name").values("kind", "name"))


@section("reports")
def _reports(user: User) -> list[Any]:
    return list(user.reports.order_by("created_at").values("reason", "note", "created_at", "closed", **NAME))


@section("impressions")
def _impressions(user: User) -> list[Any]:
    return list(user.impressions.order_by("shown_at").values("visits", "shown_at", "probability", **NAME))


@section("visit")
def _visit(user: User) -> Any:
    return Visit.objects.filter(user=user).values("started_at", "seen_at").first()


@section("feed")
def _feed(user: User) -> dict[str, Any]:
    entries = user.feed_entries.order_by("created_at").values("created_at", "reason", **NAME)
    return {"on": Feed.objects.filter(user=user).exists(), "entries": list(entries)}

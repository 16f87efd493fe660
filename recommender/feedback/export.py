"""The recommender's share of a person's export. The feed's token is a credential, and stays out."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, QuerySet

from recommender.models import Feed, Feedback, Preferences, Visit

NAME = {"full_name": F("repo__full_name")}


def sections(user: User) -> dict[str, Any]:
    return {
        "feedback": _feedback(standing := Feedback.objects.standing().filter(user=user)),
        "overridden_feedback": _feedback(user.feedback.exclude(pk__in=standing)),
        "preferences": Preferences.objects.filter(user=user).values("controls", "interests").first(),
        "pages_read": _pages_read(user),
        "mutes": _mutes(user),
        "reports": _reports(user),
        "impressions": _impressions(user),
        "visit": _visit(user),
        "feed": _feed(user),
    }


def _feedback(entries: QuerySet[Feedback]) -> list[Any]:
    return list(entries.order_by("created_at").values("kind", "created_at", **NAME))


def _mutes(user: User) -> list[Any]:
    return list(user.mutes.order_by("kind", "name").values("kind", "name"))


def _reports(user: User) -> list[Any]:
    return list(user.reports.order_by("created_at").values("reason", "note", "created_at", "closed", **NAME))


def _impressions(user: User) -> list[Any]:
    return list(user.impressions.order_by("shown_at").values("visits", "shown_at", "probability", **NAME))


def _visit(user: User) -> Any:
    return Visit.objects.filter(user=user).values("started_at", "seen_at").first()


def _pages_read(user: User) -> Any:
    if not (visit := Visit.objects.filter(user=user).first()):
        return None
    names = dict(user.impressions.values_list("repo", "repo__full_name"))
    return {"address": visit.address, "pages": [[names[pk] for pk in page if pk in names] for page in visit.pages]}


def _feed(user: User) -> dict[str, Any]:
    entries = user.feed_entries.order_by("created_at").values("created_at", "reason", **NAME)
    return {"on": Feed.objects.filter(user=user).exists(), "entries": list(entries)}

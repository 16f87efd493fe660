"""What any page may need. Each value costs a query only if a template reads it."""

from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from accounts.people import starrer_of
from recommender.models import Feedback, Snapshot
from recommender.stars import when_starred
from recommender.versions.readiness import readiness
from recommender.views.controls import carried


def site(request: HttpRequest) -> dict[str, Any]:
    def given_feedback() -> set[tuple[int, str]]:
        theirs = Feedback.objects.standing().filter(user=request.user.pk)
        return set(theirs.values_list("repo", "kind")) if request.user.is_authenticated else set()

    return {
        "snapshot": SimpleLazyObject(Snapshot.objects.current),
        "readiness": SimpleLazyObject(readiness),
        "own_stars": SimpleLazyObject(lambda: when_starred(starrer_of(request.user))),
        "given_feedback": SimpleLazyObject(given_feedback),
        "carried": lambda: carried(request.GET),
    }

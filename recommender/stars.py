"""A person's own stars, as they are shown to that person."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import BooleanField, F, Func, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from catalog.models import Repo, Star, Starrer
from catalog.models.repos import RepoQuerySet


@dataclass(frozen=True)
class Starred:
    at: datetime | None
    exact: bool  # Otherwise it was then or earlier.


def stars_of(starrer: Starrer | None) -> QuerySet[Any]:
    """Newest first. `shown` is the key of the repo, or of the row from their upload that stands for it."""
    stars: QuerySet[Any] = Star.objects.filter(starrer=starrer) if starrer else Star.objects.none()
    shown: Any = F("repo")
    if starrer and starrer.source == Starrer.Source.UPLOADED:
        own = Repo.objects.filter(uploader=starrer, stands_for=OuterRef("repo"))
        shown = Coalesce(Subquery(own.values("pk")[:1]), "repo", output_field=Repo._meta.pk)
    return stars.annotate(shown=shown).order_by(F("starred_at").desc(nulls_last=True), "repo")


def starred_repos(stars: QuerySet[Any]) -> RepoQuerySet:
    """With those that are not listed, and those that the person has dismissed or muted since."""
    keys = ArraySubquery(stars.order_by().values("shown"))
    # Given IN, PostgreSQL may try a query's other conditions on the whole catalogue first, which takes many seconds.
    among = Func("pk", keys, template="%(expressions)s)", arg_joiner=" = ANY(", output_field=BooleanField())
    return Repo.objects.nameable().filter(among)


def when_starred(starrer: Starrer | None) -> dict[int, Starred]:
    rows = stars_of(starrer).order_by().values_list("repo", "shown", "starred_at", "exact")
    return {key: Starred(at, exact) for *keys, at, exact in rows for key in keys}

"""The stars that a dossier is about, and small sums over them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.db.models import Case, F, QuerySet, When
from django.db.models.functions import TruncDate

from catalog.models import Star
from recommender import serving
from recommender.picks import Visitor


class Starred(NamedTuple):
    repo_id: int
    owner: str
    language: str
    github_stars: int | None
    day: date | None  # Only if it is exact.


@dataclass(frozen=True)
class Share:
    name: str
    count: int
    share: float


def counted(visitor: Visitor) -> QuerySet[Star]:
    """Their stars but for those that they muted. Likes steer the shelf, and say nothing here."""
    return Star.objects.filter(starrer=visitor.starrer.pk if visitor.starrer else 0).exclude(repo__in=visitor.ignored)


def stars_of(visitor: Visitor) -> list[Starred]:
    """The latest first."""
    rows = counted(visitor).order_by(F("starred_at").desc(nulls_last=True), "repo")
    day = Case(When(exact=True, then=TruncDate("starred_at")))
    return list(
        map(Starred._make, rows.values_list("repo", "repo__owner", "repo__language", "repo__stargazers_count", day))
    )


def shares(names: Iterable[str], limit: int | None = None) -> tuple[Share, ...]:
    """The commonest first. Empty names are unknown, and count for nothing."""
    counts = Counter(filter(None, names))
    total, commonest = counts.total(), sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return tuple(Share(name, count, round(count / total, 4)) for name, count in commonest[:limit])


def fame_of(repo_ids: list[int]) -> dict[int, int]:
    """How many people of the corpus starred each."""
    return dict(zip(repo_ids, serving.space.corpus_stars(repo_ids).tolist(), strict=True)) if repo_ids else {}

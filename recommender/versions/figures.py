"""A model version's figures, arranged for the About page and the admin."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Avg, Count, Exists, OuterRef
from django.db.models.functions import TruncWeek

from catalog.models import Starrer
from recommender.models import Feedback, Impression, ModelVersion

LABELS = {
    "shelf": "This site's shelf",
    "towers": "The towers alone",
    "trending": "Trending here",
    "github_trending": "GitHub Trending",
    "popular": "Most starred here",
    "github_stars": "Most starred on GitHub",
}


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    recalls: list[list[float]]  # At 10, 50 and 100: each a value and its interval.
    of_all: float | None  # Versions of earlier releases lack some of these.
    off_trend: float | None
    on_subject: float | None
    variety: float
    figures: dict[str, Any]


@dataclass(frozen=True)
class Week:
    """The picks whose latest showing was in one week, and what became of them."""

    week: date
    shown: int
    saved: float
    liked: float
    dismissed: float
    probability: float | None
    drift: float | None  # That mean, as a multiple of the mean in the version's test.


def methods(metrics: dict[str, Any], only: Collection[str] = ()) -> list[Method]:
    measured = metrics.get("methods", {})
    names = [name for name in {**LABELS, **measured} if name in measured and (name in only or not only)]
    return [
        Method(
            name,
            LABELS.get(name, name.replace("_", " ").capitalize()),
            [measured[name][f"recall@{depth}"] for depth in (10, 50, 100)],
            measured[name].get("of_all@100", [None])[0],
            measured[name].get("off_trend_of_all@100", [None])[0],
            metrics.get("on_subject", {}).get(name),
            measured[name]["variety@10"],
            measured[name],
        )
        for name in names
    ]


def opponent(version: ModelVersion) -> str:
    """The method that it has to beat: trending or, without dates, the most starred."""
    return version.metrics.get("opponent", "")


def live(version: ModelVersion) -> list[Week]:
    kinds = (Feedback.Kind.SAVED, Feedback.Kind.LIKED, Feedback.Kind.DISMISSED)
    entries = Feedback.objects.filter(
        user=OuterRef("user"), repo=OuterRef("repo"), created_at__gte=OuterRef("shown_at")
    )
    weeks: Iterable[Any] = (
        Impression.objects.filter(version_id=version.pk)
        .annotate(week=TruncWeek("shown_at"))
        .values("week")
        .annotate(shown=Count("*"), mean=Avg("probability"))
        .annotate(**{kind.value: Count("pk", filter=Exists(entries.filter(kind=kind))) for kind in kinds})
        .order_by("week")
    )
    tested = version.metrics.get("mean_probability")
    return [
        Week(
            week=row["week"].date(),
            shown=row["shown"],
            probability=row["mean"],
            drift=row["mean"] / tested if row["mean"] and tested else None,
            **{kind.value: row[kind] / row["shown"] for kind in kinds},
        )
        for row in weeks
    ]


def corpus_sources() -> dict[str, int]:
    """How many people of the corpus came from GitHub, and how many from imports."""
    return dict(Starrer.objects.real_corpus().values_list("source").annotate(people=Count("*")))

"""How much is known about the catalogue, so that a filter on a seldom known value doesn't pass for a lack of repos."""

from django.core.cache import caches
from django.db.models import Count

from catalog.filters import RepoFilter
from catalog.models import Repo

ENOUGH = 0.8
SECONDS = 600


def counts() -> dict[str, int]:
    def count() -> dict[str, int]:
        return Repo.objects.showable().aggregate(
            repos=Count("pk"),
            star_counts=Count("stargazers_count"),
            push_dates=Count("pushed_at"),
            fingerprints=Count("fingerprint"),
        )

    return caches["local"].get_or_set("search-coverage", count, SECONDS) or {}


def gaps(only: RepoFilter) -> list[str]:
    needed = {
        "star_counts": only.min_stars is not None or only.max_stars is not None,
        "push_dates": only.active_since,
        "fingerprints": only.category or only.maturity,
    }
    shares = {name: counts()[name] / max(counts()["repos"], 1) for name, used in needed.items() if used}
    return [
        f"{name.replace('_', ' ').capitalize()} are known for only {share:.0%} of the repos here, "
        "and the filter leaves out the rest."
        for name, share in shares.items()
        if share < ENOUGH
    ]

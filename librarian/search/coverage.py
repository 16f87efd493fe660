"""How much is known about the catalogue, so that a filter on a seldom known value doesn't pass for a lack of repos."""

from dataclasses import asdict, dataclass, replace
from typing import cast

from django.core.cache import caches
from django.db.models import Count, Q

from catalog.filters import RepoFilter
from catalog.models import Repo

ENOUGH = 0.8
SECONDS = 600


@dataclass(frozen=True)
class Coverage:
    """How many repos can be shown, and how many of those have each value."""

    repos: int
    star_counts: int
    push_dates: int
    fingerprints: int
    licences: int
    creation_dates: int


def coverage() -> Coverage:
    return cast(Coverage, caches["local"].get_or_set("search-coverage", _count, SECONDS))


def usable(only: RepoFilter) -> tuple[RepoFilter, list[str]]:
    """The filter, less any size where no repo has a star count, as on the sample. And what to say about its gaps."""
    sizeless = replace(only, min_stars=None, max_stars=None)
    if sizeless != only and not Repo.objects.showable().filter(stargazers_count__isnull=False).exists():
        return sizeless, ["Star counts are not known here yet, so that filter did not count.", *gaps(sizeless)]
    return only, gaps(only)


def gaps(only: RepoFilter) -> list[str]:
    needed = {
        "star_counts": only.min_stars is not None or only.max_stars is not None,
        "push_dates": only.active_since or only.active_until,
        "licences": only.license or only.not_license,
        "creation_dates": only.created_since or only.created_until,
        "fingerprints": only.category or only.maturity,
    }
    shares = {name: asdict(coverage())[name] / max(coverage().repos, 1) for name, used in needed.items() if used}
    notes = [
        f"{name.replace('_', ' ').capitalize()} are known for only {share:.0%} of the repos here, "
        "and the filter leaves out the rest."
        for name, share in shares.items()
        if share < ENOUGH
    ]
    if only.maintained is not None and (dated := coverage().push_dates / max(coverage().repos, 1)) < ENOUGH:
        notes.append(
            f"The last push is known for only {dated:.0%} of the repos here. "
            "The rest count as maintained unless they are archived or say otherwise."
        )
    return notes


def _count() -> Coverage:
    counts = Repo.objects.showable().aggregate(
        repos=Count("pk"),
        star_counts=Count("stargazers_count"),
        push_dates=Count("pushed_at"),
        fingerprints=Count("fingerprint"),
        licences=Count("pk", filter=~Q(license="")),
        creation_dates=Count("created_at"),
    )
    return Coverage(**counts)

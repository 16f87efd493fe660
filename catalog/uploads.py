"""Uploaded lists in the catalogue. Nothing that one says reaches anybody but its uploader, not even another uploader.

A star goes to the listed repo of that name. Where there is none, it goes to an unlisted row of the uploader's own.
Where the list says more than the catalogue knows, such a row stands for it among their stars.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from catalog.identity import merge, one_writer
from catalog.models import Repo, Star, Starrer

MAX_STARS = 20_000
DETAILS = ("description", "language", "topics", "stargazers_count", "archived", "fork", "created_at", "pushed_at")
BATCH = 1000


@dataclass(frozen=True)
class UploadedStar:
    repo: Repo  # Not saved.
    starred_at: datetime | None
    exact: bool


@transaction.atomic
def replace_stars(starrer: Starrer, stars: Sequence[UploadedStar]) -> None:
    """A row that is still on the list keeps its key, and with that its feedback."""
    one_writer()
    listed = _listed([star.repo for star in stars])
    earlier = {row.plain_name.lower(): row.pk for row in starrer.uploaded_repos.only("full_name")}
    stars = list({listed.get(key := star.repo.full_name.lower(), key): star for star in stars}.values())  # Once each.
    own, starred = [], []
    for star in stars:
        row, key = star.repo, star.repo.full_name.lower()
        starred.append(listed.get(key, row))
        if key not in listed or _says_more(row, listed[key]):
            # No GitHub id begins with a zero, so the name can't be that of a displaced repo.
            row.pk, row.full_name = earlier.pop(key, None), f"{row.full_name}~0{starrer.pk:03}"
            row.uploader, row.listed, row.stands_for = starrer, False, listed.get(key)
            own.append(row)
    starrer.stars.all().delete()
    starrer.uploaded_repos.filter(pk__in=earlier.values()).delete()
    fields = ["full_name", "text", "stands_for", *DETAILS]
    Repo.objects.bulk_create(own, BATCH, update_conflicts=True, unique_fields=["id"], update_fields=fields)
    pairs = zip(stars, starred, strict=True)
    rows = [Star(starrer=starrer, repo=repo, starred_at=star.starred_at, exact=star.exact) for star, repo in pairs]
    Star.objects.bulk_create(rows, BATCH)


@transaction.atomic
def match_uploads() -> None:
    """Move stars to the repos that have been listed since, so that no shelf offers somebody what they have starred."""
    rows = list(Repo.objects.filter(uploader__isnull=False))
    if rows:
        one_writer()
    listed = _listed(rows)
    for row in rows:
        if not (repo := listed.get(row.plain_name.lower())):
            continue
        if not _says_more(row, repo):
            merge(row, into=repo.pk)
        elif not row.stands_for_id and not Star.objects.filter(starrer=row.uploader_id, repo=repo).exists():
            Star.objects.filter(repo=row).update(repo=repo)
            Repo.objects.filter(pk=row.pk).update(stands_for=repo)


def _listed(namesakes: list[Repo]) -> dict[str, Repo]:
    repos = Repo.objects.filter(listed=True).only("full_name", "description", "gone", "blocked", "sample", "pushed_at")
    return repos.by_name(each.plain_name for each in namesakes)


def _says_more(row: Repo, listed: Repo) -> bool:
    """A withdrawn repo is not to be shown in any form, and the sample's details don't last."""
    if listed.gone or listed.blocked or not row.description:
        return False
    return listed.sample or not listed.description or (not listed.pushed_at and bool(row.pushed_at or row.archived))

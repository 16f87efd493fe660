"""Gives each staged repo a row in the catalogue, and notes it in `repo_key`."""

from datetime import datetime

from django.db.backends.utils import CursorWrapper
from django.db.models import Max

from catalog.identity import displaced, identify, is_displaced
from catalog.importing.scratch import script
from catalog.models import Fingerprint, Repo, RepoCount, Star


def store_repos(cursor: CursorWrapper, as_of: datetime) -> None:
    cursor.execute(
        """SELECT new_repo.github_id, name, seen_at FROM new_repo
           LEFT JOIN catalog_repo AS own ON own.github_id = new_repo.github_id
           LEFT JOIN catalog_repo AS holder ON lower(holder.full_name) = lower(name)
           WHERE new_repo.github_id IS NOT NULL AND NOT displaced AND own.id IS DISTINCT FROM holder.id
           AND coalesce(own.github_id, holder.github_id) IS NOT NULL ORDER BY seen_at, number"""
    )
    for github_id, name, seen_at in cursor.fetchall():
        _settle_name(github_id, name, seen_at)
    cursor.execute(script("store_repos.sql"), {"as_of": as_of, "month": as_of.date().replace(day=1)})


def _settle_name(github_id: int, name: str, seen_at: datetime | None) -> None:
    """The file and the catalogue disagree about who has a name. The file wins only if it saw them later."""
    own, holder = Repo.objects.filter(github_id=github_id).first(), Repo.objects.named(name).first()
    later = seen_at is not None and all(
        _seen_before(repo, seen_at) for repo in (own, holder) if repo and repo.github_id
    )
    identify(github_id, own, holder, latest=later)
    if own and later:
        # One that had only lost its name is back. One that GitHub said was gone is still gone.
        gone = own.gone and not is_displaced(own)
        Repo.objects.filter(pk=own.pk).update(full_name=name, text=None, gone=gone)
        Fingerprint.objects.filter(repo=own).update(text=None)
    elif not own and holder and not later:
        Repo.objects.create(github_id=github_id, full_name=displaced(name, github_id), gone=True)


def _seen_before(repo: Repo, moment: datetime) -> bool:
    counted = RepoCount.objects.filter(repo=repo).aggregate(last=Max("seen_at"))["last"]
    starred = Star.objects.filter(repo=repo).aggregate(last=Max("starred_at"))["last"]
    return all(last < moment for last in (counted, starred) if last)

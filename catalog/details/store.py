"""Storing what GitHub answered about repos that were asked for by name."""

from django.db import transaction

from catalog.github.records import RepoDetails
from catalog.github.store import store_repos
from catalog.identity import merge, one_writer, remember_names, unlisted_set_aside
from catalog.models import Readme, Repo
from catalog.public.takeovers import undo_takeovers


@transaction.atomic
def store_answers(answers: dict[Repo, RepoDetails | None]) -> dict[int, int]:
    """None means that the repo is gone. Return primary keys by GitHub id."""
    one_writer()
    rows = Repo.objects.filter(listed=True).in_bulk([repo.pk for repo in answers])
    gone = [repo.pk for repo, details in answers.items() if not details and _is_unchanged(repo, rows.get(repo.pk))]
    Repo.objects.filter(pk__in=gone).update(gone=True)
    Readme.objects.filter(repo__in=gone).delete()

    # A row without an id is whichever repo its name leads to.
    nameless = {row: answers[row] for row in rows.values() if row.github_id is None}
    for row, details in nameless.items():
        if details and details.full_name.lower() != row.full_name.lower():
            _rename_unless_known(row, details)
    keys = store_repos(filter(None, answers.values()))
    for row, details in nameless.items():
        key = keys.get(details.id, row.pk) if details else row.pk
        if key != row.pk and Repo.objects.filter(pk=row.pk, github_id=None).exists():
            merge(row, into=key)
    undo_takeovers(Repo.objects.filter(pk__in=keys.values()))
    return keys


@transaction.atomic
def store_named(answers: dict[str, RepoDetails]) -> list[int]:
    """For names that had no row. Return their repos' primary keys."""
    keys = store_repos(answers.values())
    renamed = {name: each.id for name, each in answers.items() if name.lower() != each.full_name.lower()}
    remember_names((Repo(full_name=name), keys[github_id]) for name, github_id in renamed.items() if github_id in keys)
    return list(keys.values())


def _is_unchanged(asked: Repo, now: Repo | None) -> bool:
    return now is not None and (now.full_name, now.github_id) == (asked.full_name, asked.github_id)


def _rename_unless_known(row: Repo, details: RepoDetails) -> None:
    """It then keeps its key, by which the served model knows it."""
    holders = Repo.objects.named(details.full_name)
    if not (holders | Repo.objects.filter(github_id=details.id)).filter(listed=True).exists():
        with unlisted_set_aside(holders):
            Repo.objects.filter(pk=row.pk).update(full_name=details.full_name, text=None)
        remember_names([(row, row.pk)])

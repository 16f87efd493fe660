"""Rows for repos that public data gives only by name."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import connection, transaction

from catalog.identity import one_writer, unlisted_set_aside
from catalog.jobs.progress import Progress
from catalog.models import Repo

BATCH = 20_000  # Names in one transaction, for which a visitor's look-up may have to wait.


@contextmanager
def repos_named(names: Sequence[str], progress: Progress) -> Iterator[list[int]]:
    """Yield the key of a listed repo for each name, in a transaction during which none of them can go."""
    keys: list[int] = []
    for start in range(0, len(names), BATCH):
        progress("Storing repos", start, len(names))
        keys += _find_or_add(names[start : start + BATCH])
    with transaction.atomic(), connection.cursor() as cursor:
        one_writer()
        cursor.execute("ANALYZE catalog_repo")
        cursor.execute(
            """SELECT place - 1 FROM unnest(%s::int[]) WITH ORDINALITY AS wanted (key, place)
               WHERE NOT EXISTS (SELECT FROM catalog_repo WHERE id = key AND listed)""",
            ["{" + ",".join(map(str, keys)) + "}"],
        )
        lost = [place for (place,) in cursor.fetchall()]  # Merged or deleted since their batch.
        for place, key in zip(lost, _find_or_add([names[place] for place in lost]), strict=True):
            keys[place] = key
        yield keys


@transaction.atomic
def _find_or_add(names: Sequence[str]) -> list[int]:
    one_writer()
    spellings = {name.lower(): name for name in names}
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL jit = off")
        cursor.execute(
            """SELECT wanted, holder.id, holder.listed, (
                   SELECT id FROM catalog_formername JOIN catalog_repo ON id = repo_id WHERE name = wanted AND listed
               ) FROM string_to_table(%s, ' ') AS wanted LEFT JOIN LATERAL (
                   SELECT id, listed FROM catalog_repo WHERE lower(full_name) = wanted LIMIT 1
               ) AS holder ON true""",
            [" ".join(spellings)],
        )
        found = cursor.fetchall()
        keys = {name: holder if listed else renamed for name, holder, listed, renamed in found}
        unlisted = [holder for _, holder, listed, _ in found if listed is False]
        with unlisted_set_aside(Repo.objects.filter(pk__in=unlisted)):
            cursor.execute(
                "INSERT INTO catalog_repo (full_name) SELECT string_to_table(%s, ' ') RETURNING lower(full_name), id",
                [" ".join(spellings[name] for name, key in keys.items() if key is None)],
            )
            keys.update(cursor.fetchall())
    return [keys[name.lower()] for name in names]

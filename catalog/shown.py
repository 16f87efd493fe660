"""Repos that are on show get checked again by the crawl, however few stars they have."""

from collections.abc import Iterable

from django.db import connection

from catalog.models import Starrer


def note_shown(repo_ids: Iterable[int], to: Starrer | None) -> None:
    """A check changes what everybody sees of a repo, so what a private person is shown is not noted."""
    if to and to.private:
        return
    with connection.cursor() as cursor:
        # Rows that an import or a sync is writing are skipped, so that a page never waits.
        cursor.execute(
            """UPDATE catalog_repo SET shown_on = current_date WHERE id IN (
                   SELECT id FROM catalog_repo WHERE id = ANY(%s) AND shown_on IS DISTINCT FROM current_date
                   FOR NO KEY UPDATE SKIP LOCKED
               )""",
            [list(repo_ids)],
        )

"""Repos that are on show get their details if they have none, and are checked again by the crawl."""

from collections.abc import Iterable

from django.db import connection

from catalog.details.queue import Rank, wake
from catalog.models import CrawlTask, Repo, Starrer


def note_shown(repo_ids: Iterable[int], to: Starrer | None) -> None:
    """A check changes what everybody sees of a repo, so what a private person is shown is not noted."""
    if (to and to.private) or not (keys := list(repo_ids)):
        return
    bare, values = Repo.objects.name_only().filter(pk__in=keys, listed=True).values("pk").query.sql_with_params()
    kind = CrawlTask.Kind.BATCH.value
    with connection.cursor() as cursor:
        # Rows that an import or a sync is writing are skipped, so that a page never waits.
        cursor.execute(
            f"""WITH noted AS (
                    UPDATE catalog_repo SET shown_on = current_date WHERE id IN (
                        SELECT id FROM catalog_repo WHERE id = ANY(%s) AND shown_on IS DISTINCT FROM current_date
                        FOR NO KEY UPDATE SKIP LOCKED
                    ) RETURNING id
                )
                INSERT INTO catalog_crawltask (name, kind, rank, repo_id)
                SELECT %s || id, %s, %s, id FROM noted WHERE id IN ({bare}) ON CONFLICT DO NOTHING""",
            [keys, f"{kind}:", kind, Rank.SHOWN.value, *values],
        )
        if cursor.rowcount:
            wake()

"""Moves a checked import from its scratch database into the catalogue, in one transaction."""

from dataclasses import dataclass
from datetime import UTC, datetime

from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models.expressions import RawSQL
from django.utils import timezone

from catalog.identity import one_writer, unlisted_set_aside
from catalog.importing.doubts import check_ids_against_stored
from catalog.importing.people import store_people
from catalog.importing.repos import store_repos
from catalog.importing.scratch import Scratch, script
from catalog.jobs.progress import Progress
from catalog.models import Removal, Repo, Starrer

STAGED = {
    "new_person": "number int, github_id bigint, login text",
    "new_repo": """number int, github_id bigint, contest_id int, name text, seen_at timestamptz, displaced bool,
        description text, language text, topics text, created_at timestamptz, pushed_at timestamptz,
        stars int, forks int, size int, archived bool, fork bool, parent text, imported bool""",
    "new_star": "person int, repo int, starred_at timestamptz, exact bool",
    "doubtful_id": "field text, place text, name text, id bigint",
}
MET_UNLISTED = """SELECT id FROM catalog_repo WHERE NOT listed
    AND (github_id IN (SELECT github_id FROM new_repo) OR lower(full_name) IN (SELECT lower(name) FROM new_repo))"""
BETTER = "({0}.exact, {1}.starred_at IS NULL OR {0}.starred_at < {1}.starred_at) > ({1}.exact, false)"


@dataclass(frozen=True)
class Imported:
    people: int
    repos: int
    stars: int
    undated: int
    changed: int  # Stars that were new, or got a better date.
    removed: int  # Rows of people on the removal list.

    def __str__(self) -> str:
        summary = f"Read {self.stars:,} stars by {self.people:,} people, and {self.repos:,} repos."
        undated = f" {self.undated:,} have no date." if self.undated else ""
        removed = f" Left out {self.removed:,} by people who asked to be removed." if self.removed else ""
        return f"{summary} {self.changed:,} stars were new or better dated.{undated}{removed}"


def store(scratch: Scratch, source: str, progress: Progress, as_of: datetime | None = None) -> Imported:
    """`as_of` is when the details were true: by default at the latest star, or now."""
    progress("Matching names and ids")
    removed = _drop_removed(scratch)
    scratch.run(script("resolve.sql"))
    latest = scratch.value("SELECT epoch(max(starred_at)) FROM star")
    as_of = as_of or (datetime.fromtimestamp(latest, UTC) if latest else timezone.now())
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL work_mem = '128MB'; SET LOCAL jit = off")
        for table, columns in STAGED.items():
            _stage(scratch, cursor, table, columns)
        one_writer()
        # Somebody may have been removed while the file was read.
        cursor.execute(
            """DELETE FROM new_person WHERE lower(login) IN (SELECT lower(normalize(login)) FROM catalog_removal)
               OR github_id IN (SELECT github_id FROM catalog_removal)"""
        )
        with unlisted_set_aside(Repo.objects.filter(pk__in=RawSQL(MET_UNLISTED, []))):
            check_ids_against_stored(cursor, github_users=source == Starrer.Source.GITHUB)
            progress("Storing repos")
            store_repos(cursor, as_of)
        store_people(cursor, source)
        progress("Storing stars")
        changed = _store_stars(cursor)
        cursor.execute(f"DROP TABLE {', '.join(STAGED)}, repo_key, person_key")
        # Before the deferred checks of foreign keys run, which are planned from these statistics.
        cursor.execute("ANALYZE catalog_repo, catalog_repocount, catalog_starrer, catalog_star")
    people, repos, stars = (scratch.value(f"SELECT count(*) FROM new_{kind}") for kind in ("person", "repo", "star"))
    undated = scratch.value("SELECT count(*) FROM new_star WHERE starred_at IS NULL")
    return Imported(people, repos, stars, undated, changed, removed)


def _drop_removed(scratch: Scratch) -> int:
    """By login or by id, and by any other that the file pairs with those: it can't say that one has changed hands."""
    scratch.fill("removal", "login TEXT, id BIGINT", Removal.objects.values_list("login", "github_id"))
    scratch.run(
        """UPDATE removal SET login = lower(nfc_normalize(login));
           INSERT INTO removal SELECT DISTINCT lower(name), id FROM (
               SELECT login AS name, person_id AS id FROM star
               UNION ALL SELECT name, id FROM doubtful_id WHERE field = 'user_id'
           ) WHERE lower(name) IN (SELECT login FROM removal) OR id IN (SELECT id FROM removal);
           INSERT INTO removal SELECT DISTINCT lower(login), person_id FROM star
           WHERE person_id IN (SELECT id FROM removal)"""
    )
    covered = "lower(login) IN (SELECT login FROM removal) OR person_id IN (SELECT id FROM removal)"
    scratch.run(f"DELETE FROM person WHERE {covered}")
    scratch.run(f"DELETE FROM details WHERE row IN (SELECT row FROM star WHERE {covered})")
    return int(scratch.value(f"DELETE FROM star WHERE {covered}"))


def _stage(scratch: Scratch, cursor: CursorWrapper, table: str, columns: str) -> None:
    path = scratch.folder / f"{table}.csv"
    scratch.db.table(table).write_csv(str(path), header=False)
    cursor.execute(f"CREATE TEMPORARY TABLE {table} ({columns})")
    with path.open("rb") as file, cursor.copy(f"COPY {table} FROM STDIN (FORMAT csv, ENCODING 'UTF8')") as copy:
        while block := file.read(2**20):
            copy.write(block)
    cursor.execute(f"ANALYZE {table}")


def _store_stars(cursor: CursorWrapper) -> int:
    """Stars that would not change are left out first, since ON CONFLICT writes a lock into every row that it meets."""
    cursor.execute(
        f"""INSERT INTO catalog_star AS stored (starrer_id, repo_id, starred_at, exact)
            SELECT DISTINCT ON (person_key.id, repo_key.id) person_key.id, repo_key.id, found.starred_at, found.exact
            FROM new_star AS found
            JOIN person_key ON person_key.number = found.person JOIN repo_key ON repo_key.number = found.repo
            LEFT JOIN catalog_star AS had ON had.starrer_id = person_key.id AND had.repo_id = repo_key.id
            WHERE had.repo_id IS NULL OR found.starred_at IS NOT NULL AND {BETTER.format("found", "had")}
            ORDER BY person_key.id, repo_key.id, found.exact DESC, found.starred_at
            ON CONFLICT (starrer_id, repo_id) DO UPDATE SET starred_at = excluded.starred_at, exact = excluded.exact"""
    )
    return cursor.rowcount

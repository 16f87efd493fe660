"""An import never guesses: these are all the ways in which a well-formed file can leave its meaning open.

Each check refuses by name before anything is stored, and says which option settles the doubt.
"""

from collections.abc import Mapping

from django.db.backends.utils import CursorWrapper

from catalog.errors import Refusal
from catalog.importing.fields import Field
from catalog.importing.files import Source, plain
from catalog.importing.scratch import Scratch

GITHUB_RECORDS = [  # Columns that come together only in GitHub's own replies and events.
    {"nodeid"},
    {"reponodeid"},
    {"fullname", "htmlurl", "url"},
    {"repo", "repofullname"},
    {"type", "actorlogin", "reponame"},
]
OF_A_REPO = Field("text", "description language topics pushed_at updated_at stargazers_count stars forks_count forks")
SETTLE_IDS = "If these are GitHub's ids, add --github-ids. If they are the file's own, add --column {}= to ignore them."


def from_github(source: Source) -> bool:
    """Whether the file's ids are GitHub's beyond doubt. Any other file may number its own rows."""
    return any(marks <= source.columns.keys() for marks in GITHUB_RECORDS)


def check_columns(scratch: Scratch, source: Source, fields: Mapping[str, Field]) -> None:
    """Two columns that could each be the same field have to agree."""
    for name, field in fields.items():
        if (column := field.among(source.columns)) in source.repeated:
            raise Refusal(f"{source.path} has two columns called {column}, and either could be {name}. Rename one.")
        # Only a person's names have no order of precision. In `actor` beside `actor.login`, one holds the other.
        rivals = map(plain, field.names.split()) if name == "user" else ()
        for rival in (each for each in rivals if each != column and f"{each}login" not in source.columns):
            if column and rival in source.columns and _differ(scratch, source, column, rival):
                raise Refusal(
                    f"{source.path} has {column} and {rival}, and either could be who starred. "
                    "Say which with --column user=NAME."
                )


def _differ(scratch: Scratch, source: Source, *columns: str) -> bool:
    one, other = (f"lower(as_user(cell({source.columns[column]})))" for column in columns)
    return bool(scratch.run(f"SELECT 1 FROM {source.rows} WHERE {one} <> {other} LIMIT 1"))


def check_created_at(scratch: Scratch, source: Source) -> None:
    """For `typed` stars that took their dates from a `created_at`, which may as well be their repos'."""
    if from_github(source) or "repocreatedat" in source.columns:
        return
    [(varies, shared)] = scratch.run(
        """SELECT bool_or(varies), bool_or(shared) FROM (
               SELECT min(starred_at) <> max(starred_at) AS varies, min(lower("user")) <> max(lower("user")) AS shared
               FROM typed WHERE starred_at IS NOT NULL GROUP BY lower(repo)
           )"""
    )
    if varies is False and (shared or OF_A_REPO.among(source.columns)):
        raise Refusal(
            f"{source.path}: created_at could be when the repo was starred, or when it was made. "
            "Say which with --column starred_at=created_at or --column created_at=created_at."
        )


def check_ids(scratch: Scratch) -> None:
    """Among doubtful ids, one with two names is a rename, or two things that were numbered alike."""
    for same, other in (("id", "lower(name)"), ("lower(name)", "id")):
        for field, *both in scratch.run(
            f"""SELECT field, arg_min((place, name, id), {other}), arg_max((place, name, id), {other})
                FROM doubtful_id GROUP BY field, {same} HAVING min({other}) <> max({other}) ORDER BY ALL LIMIT 1"""
        ):
            sightings = "; ".join(f"{place}: {name} has {field} {number}" for place, name, number in both)
            raise Refusal(f"{sightings}. {SETTLE_IDS.format(field)}")


def check_ids_against_stored(cursor: CursorWrapper, *, github_users: bool) -> None:
    """The same, between the staged `doubtful_id` and the catalogue."""
    stored = {"repo_id": "SELECT full_name AS name, coalesce(github_id, file_id) AS id FROM catalog_repo"}
    if github_users:
        stored["user_id"] = "SELECT login AS name, github_id AS id FROM catalog_starrer WHERE source = 'github'"
    for field, rows in stored.items():
        for same, other in (("{}.id", "lower({}.name)"), ("lower({}.name)", "{}.id")):
            cursor.execute(
                f"""SELECT place, found.name, found.id, stored.name, stored.id FROM doubtful_id AS found
                    JOIN ({rows}) AS stored ON {same.format("found")} = {same.format("stored")}
                    WHERE field = %s AND {other.format("found")} <> {other.format("stored")}
                    ORDER BY found.id LIMIT 1""",
                [field],
            )
            for place, name, number, stored_name, stored_number in cursor.fetchall():
                raise Refusal(
                    f"{place}: {name} has {field} {number}, but the catalogue has {stored_name} as {stored_number}. "
                    f"{SETTLE_IDS.format(field)}"
                )

"""In a file of events, only some rows are stars."""

from catalog.errors import Refusal
from catalog.importing.files import Source
from catalog.importing.scratch import Scratch


def keep_stars(scratch: Scratch, source: Source) -> None:
    """Take the unstars out of `typed`, each with the stars that it undid."""
    pair = "lower(star.user) IS NOT DISTINCT FROM lower(unstar.user) AND lower(star.repo) = lower(unstar.repo)"
    scratch.run("CREATE TABLE unstar AS FROM typed WHERE type = 'unstar'; DELETE FROM typed WHERE type = 'unstar'")
    for row, repo in scratch.run(
        f"""SELECT unstar.row, unstar.repo FROM typed AS star JOIN unstar ON {pair}
            WHERE NOT coalesce(star.starred_at <> unstar.starred_at, false) ORDER BY 1 LIMIT 1"""
    ):
        raise Refusal(f"{source.path}, {source.unit} {row}: no date says whether {repo} was starred or unstarred last.")
    scratch.run(f"DELETE FROM typed AS star USING unstar WHERE {pair} AND star.starred_at < unstar.starred_at")

"""The `import_stars` command: a file of stars, and perhaps one of repo details."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from catalog.errors import Refusal
from catalog.importing import doubts, events
from catalog.importing.fields import DETAILS, STAR, Field, has_required, read_fields, with_full_names
from catalog.importing.files import Source, open_source, plain, reading
from catalog.importing.lists import open_list
from catalog.importing.scratch import Scratch, open_scratch
from catalog.importing.store import Imported, store
from catalog.jobs.progress import Progress
from catalog.models import Starrer

DESCRIBED = """left(description, 1000) AS description, left(language, 100) AS language,
    private OR NOT public OR visibility <> 'public' AS private,
    topics, created_at, pushed_at, stargazers_count, forks_count, size, archived, fork, parent"""
MAX_LIST = 10**6  # Of one person's stars.


@dataclass(frozen=True)
class Options:
    repos: Path | None = None
    user: str = ""  # Whose stars they all are, for a file that doesn't say.
    github_users: bool = False
    github_ids: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)  # The file's own name for a field, or "" for none.
    date_order: str | None = None
    own_list: bool = False  # It is the list of `user`, whatever the file calls them.


def import_stars(path: Path, options: Options, progress: Progress) -> Imported:
    if unknown := sorted(options.columns.keys() - STAR.keys() - DETAILS.keys()):
        raise Refusal(f"There is no field {unknown[0]!r}. The fields are {', '.join(STAR | DETAILS)}.")
    with open_scratch() as scratch:
        progress(f"Reading {path.name}")
        with reading(path):
            read_stars(scratch, path, options)
        if options.repos:
            progress(f"Reading {options.repos.name}")
            with reading(options.repos):
                _read_details(scratch, options.repos, options)
        doubts.check_ids(scratch)
        source = Starrer.Source.GITHUB if options.github_users else Starrer.Source.IMPORTED
        return store(scratch, source, progress)


def read_stars(scratch: Scratch, path: Path, options: Options, most: int = MAX_LIST) -> None:
    """Fill the scratch tables `star` and `details`. `most` limits the list of `options.user`."""
    fields = _renamed(STAR, options)
    person = "login" if options.github_users else "user"
    fields["user"] = replace(fields["user"], kind=person, required=not options.user)
    source = (
        open_list(scratch, path, fields, most)
        if options.user
        else open_source(scratch, path, partial(has_required, fields))
    )
    source = with_full_names(source, fields["repo"])
    if options.user and fields["user"].among(source.columns) and not options.own_list:
        raise Refusal(f"{path} names its own users, so leave out --user.")
    if options.user and not scratch.value(f"SELECT as_{person}(?::TEXT)", options.user):
        raise Refusal(f"--user {options.user!r} is not a login.")
    fields |= _details_beside_stars(source, fields, options)
    _check_named(source, [name for name in options.columns if name in STAR or not options.repos], options)
    doubts.check_columns(scratch, source, fields)
    read_fields(scratch, source, fields, options.date_order)
    if fields["type"].among(source.columns):
        events.keep_stars(scratch, source)
    elif fields["starred_at"].among(source.columns) == "createdat" and "starred_at" not in options.columns:
        doubts.check_created_at(scratch, source)
    _set_ids_aside(scratch, source, fields, options, repo_id="repo", user_id="user")
    scratch.run(
        f"""INSERT INTO star SELECT row, coalesce(typed.user, as_{person}(?::TEXT)), user_id, repo, repo_id, starred_at,
            starred_at IS NOT NULL AND coalesce(exact, true) FROM typed""",
        options.user,
    )
    if not scratch.value("SELECT count(*) FROM star"):
        raise Refusal(f"{path} has no stars in it.")
    present = [name for name in DETAILS if name in fields and fields[name].among(source.columns)]
    if present:
        scratch.run(
            f"""INSERT INTO details BY NAME SELECT row, repo AS name, repo_id AS github_id, starred_at AS seen_at,
                {DESCRIBED} FROM typed"""
        )


def _details_beside_stars(source: Source, fields: dict[str, Field], options: Options) -> dict[str, Field]:
    """GitHub's replies describe the repo too: inside `repo`, or, in a plain list of repos, on the row itself."""
    details = {name: each for name, each in DETAILS.items() if name not in ("full_name", "github_id")}
    if fields["repo"].among(source.columns) in ("fullname", "namewithowner") and options.user:
        # Here `created_at` and `id` are the repo's, not the star's.
        found = details | {"starred_at": Field("date", "starred_at"), "repo_id": _repo_id(source, options)}
    else:
        found = {
            name: replace(each, names=" ".join(f"repo.{one} {one}" for one in each.names.split()))
            for name, each in details.items()
        } | {"created_at": Field("date", "repo.created_at"), "size": Field("count", "repo.size")}
    return _renamed(found, options)


def _read_details(scratch: Scratch, path: Path, options: Options) -> None:
    fields = _renamed({name: each for name, each in DETAILS.items() if name != "github_id"}, options)
    source = open_source(scratch, path, partial(has_required, fields))
    fields |= _renamed({"repo_id": _repo_id(source, options)}, options)
    _check_named(source, [name for name in options.columns if name in DETAILS], options)
    doubts.check_columns(scratch, source, fields)
    read_fields(scratch, source, fields, options.date_order)
    _set_ids_aside(scratch, source, fields, options, repo_id="full_name")
    scratch.run(
        f"""INSERT INTO details BY NAME SELECT row + (SELECT max(row) FROM star) AS row, full_name AS name,
            repo_id AS github_id, (SELECT max(starred_at) FROM star) AS seen_at, true AS imported, {DESCRIBED}
            FROM typed"""
    )


def _repo_id(source: Source, options: Options) -> Field:
    """In a list of repos. Unless its ids are known to be GitHub's, `id` only numbers its rows."""
    sure = options.github_ids or doubts.from_github(source)
    return Field("id", plain(options.columns.get("github_id", "")) or "github_id repo_id repository_id" + " id" * sure)


def _set_ids_aside(
    scratch: Scratch, source: Source, fields: Mapping[str, Field], options: Options, **names: str
) -> None:
    """Doubtful ids are checked against each other and the catalogue, but never pass for GitHub's."""
    if options.github_ids or doubts.from_github(source):
        return
    for ids, name in names.items():
        if column := fields[ids].among(source.columns):
            scratch.run(
                f"""INSERT INTO doubtful_id SELECT ?, ? || min(row), "{name}", {ids} FROM typed
                    WHERE {ids} IS NOT NULL AND "{name}" IS NOT NULL GROUP BY "{name}", {ids}""",
                ids,
                f"{source.path}, {source.unit} ",
            )
            if ids != "repo_id" or column not in ("githubid", plain(options.columns.get("github_id", ""))):
                scratch.run(f"UPDATE typed SET {ids} = NULL")


def _renamed(fields: Mapping[str, Field], options: Options) -> dict[str, Field]:
    """A column that was named for one field is not also guessed to be another."""
    taken = {plain(column) for column in options.columns.values()}
    return {
        name: replace(each, names=plain(options.columns[name]))
        if name in options.columns
        else replace(
            each, names=" ".join(one for one in each.names.split() if each.required or plain(one) not in taken)
        )
        for name, each in fields.items()
    }


def _check_named(source: Source, names: list[str], options: Options) -> None:
    for name in names:
        if options.columns[name] and plain(options.columns[name]) not in source.columns:
            raise Refusal(f"{source.path} has no column {options.columns[name]!r} to read {name} from.")

"""The fields that a file can have: what each may be called, and what it must hold."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from catalog.errors import Refusal
from catalog.importing import dates
from catalog.importing.files import Source, plain
from catalog.importing.scratch import Scratch


@dataclass(frozen=True)
class Field:
    kind: str  # A key of EXPECTED. Apart from dates, each has an `as_` macro in scratch.sql.
    names: str  # The likeliest first.
    required: bool = False

    def among(self, columns: Collection[str]) -> str | None:
        return next((name for name in map(plain, self.names.split()) if name in columns), None)


EXPECTED = {
    "user": "a name of up to 150 visible characters, without a slash",
    "login": "a GitHub login",
    "repo": "owner/name or a GitHub address",
    "id": "a whole number",
    "count": "a whole number",
    "flag": "true or false",
    "event": "an event such as star, unstar or ForkEvent. If this column holds no events, add --column type=",
    "visibility": "public, private or internal",
    "date": "a date since 2007, such as 2024-03-25 or 2024-03-25T14:30:00Z",
    "topics": "a list of topics",
    "text": "text",
}
TYPES = {"id": "BIGINT", "count": "INT", "flag": "BOOLEAN", "date": "TIMESTAMPTZ", "topics": "TEXT[]"}
EMPTY = {kind: f"NULL::{TYPES.get(kind, 'TEXT')}" for kind in EXPECTED}
STAR = {
    "user": Field("user", "actor_login user_login user login username actor starrer stargazer", required=True),
    "user_id": Field("id", "actor_id user_id"),
    "repo": Field(
        "repo",
        "repo_full_name repository_full_name full_name name_with_owner repo_name repository_name repo repository "
        "repo_url repository_url html_url url",
        required=True,
    ),
    "repo_id": Field("id", "repo_id repository_id"),
    "starred_at": Field("date", "starred_at star_date starred timestamp date time created_at"),
    "exact": Field("flag", "exact"),
    "type": Field("event", "type event_type event_name event action"),
}
DETAILS = {
    "full_name": Field("repo", STAR["repo"].names + " name", required=True),
    "github_id": Field("id", "github_id"),
    "private": Field("flag", "private is_private"),
    "public": Field("flag", "public is_public"),
    "visibility": Field("visibility", "visibility"),
    "description": Field("text", "description"),
    "language": Field("text", "language primary_language"),
    "topics": Field("topics", "topics"),
    "created_at": Field("date", "created_at"),
    "pushed_at": Field("date", "pushed_at"),
    "stargazers_count": Field("count", "stargazers_count stargazer_count stargazers stars"),
    "forks_count": Field("count", "forks_count fork_count forks"),
    "size": Field("count", "size"),
    "archived": Field("flag", "archived is_archived"),
    "fork": Field("flag", "fork is_fork"),
    "parent": Field("repo", "parent_full_name parent"),
}
OWNER = Field("text", "repo_owner_login repo_owner repository_owner owner_login owner_name owner")
NAME = Field("text", "repo_name repository_name name repo repository")
JOINED = "repositoryfullname"


def has_required(fields: Mapping[str, Field], columns: Collection[str]) -> bool:
    known = {*columns, JOINED} if OWNER.among(columns) and NAME.among(columns) else columns
    return all(field.among(known) for field in fields.values() if field.required)


def with_full_names(source: Source, repo: Field) -> Source:
    """Join an owner's column to a name's, unless another column has both."""
    owner, name = OWNER.among(source.columns), NAME.among(source.columns)
    if not (owner and name and repo.among(source.columns) in (None, name)):
        return source
    first, second = (f"cell({source.columns[column]})" for column in (owner, name))
    joined = f"if(contains({second}, '/'), {second}, concat_ws('/', ltrim({first}, '@'), {second}))"
    repeated = source.repeated | ({JOINED} if {owner, name} & source.repeated else set())
    return replace(source, columns=source.columns | {JOINED: joined}, repeated=repeated)


def read_fields(scratch: Scratch, source: Source, fields: Mapping[str, Field], date_order: str | None) -> None:
    """Fill the table `typed` with `row` and every field, or refuse the first row that holds something else."""
    cells = ", ".join(f"{_cell(source, name, field)} AS {name}" for name, field in fields.items())
    present = {name: field for name, field in fields.items() if field.among(source.columns)}
    blank = f"coalesce({', '.join(fields)}) IS NULL"
    other_event = "as_event(type) IS NOT DISTINCT FROM 'other'" if "type" in present else "false"
    scratch.run(
        f"""CREATE OR REPLACE TABLE cells AS FROM (SELECT row, {cells} FROM {source.rows})
            WHERE NOT ({blank} OR {other_event})"""
    )
    values = {name: _value(scratch, name, field, date_order) for name, field in present.items()}
    columns = ", ".join(f"{values.get(name) or EMPTY[field.kind]} AS {name}" for name, field in fields.items())
    scratch.run(f"CREATE OR REPLACE TABLE typed AS SELECT row, {columns} FROM cells")
    if faults := [fault for name, field in present.items() if (fault := _first_fault(scratch, name, field))]:
        row, cause = min(faults)
        raise Refusal(f"{source.path}, {source.unit} {row}: {cause}")
    scratch.run("DROP TABLE cells; DROP TABLE IF EXISTS delimited")


def _cell(source: Source, name: str, field: Field) -> str:
    if column := field.among(source.columns):
        return f"cell({source.columns[column]})" if field.required else f"known(cell({source.columns[column]}))"
    if field.required:
        found = ", ".join(sorted(source.columns))[:200] or "none"
        fix = ", or say whose stars these are with --user LOGIN" if name == "user" else ""
        raise Refusal(f"{source.path} has no {name} column (found: {found}). Name it with --column {name}=NAME{fix}.")
    return "NULL::TEXT"


def _value(scratch: Scratch, name: str, field: Field, date_order: str | None) -> str:
    if field.kind == "date":
        return dates.moment(f"cells.{name}", date_order or dates.evident_order(scratch, "cells", name))
    return f"as_{field.kind}(cells.{name})"


def _first_fault(scratch: Scratch, name: str, field: Field) -> tuple[int, str] | None:
    future = f"typed.{name} > now() + INTERVAL 5 MINUTE" if field.kind == "date" else "false"
    needed = field.required or field.kind == "event"
    faults = scratch.run(
        f"""SELECT row, left(cells.{name}, 80), {future} FROM cells POSITIONAL JOIN (SELECT {name} FROM typed) AS typed
            WHERE {future} OR typed.{name} IS NULL AND ({needed} OR cells.{name} IS NOT NULL)
            ORDER BY row LIMIT 1"""
    )
    if not faults:
        return None
    [(row, text, is_future)] = faults
    if text is None:
        return row, f"{name} is empty."
    if is_future:
        return row, f"{name} {text!r} is in the future."
    if field.kind == "date" and re.match(dates.NUMERIC, text):
        return row, f"{name} {text!r} is ambiguous or impossible. If it is a date, add --date-order dmy or mdy."
    return row, f"{name} {text!r} is not {EXPECTED[field.kind]}."

"""One person's list as people keep it: bare names, records in an envelope, or the links of a page."""

import csv
import json
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path

from catalog.errors import Refusal
from catalog.importing import files, links
from catalog.importing.envelopes import Record, unwrapped
from catalog.importing.fields import NAME, OWNER, Field, has_required
from catalog.importing.files import Source, plain
from catalog.importing.scratch import Scratch

# These only find where the repos are. `as_repo` in scratch.sql judges each one.
ADDRESS = re.compile(r"\S*github\.com[/:](?:repos/)?([\w.-]+/[\w.-]+?)(?:\.git)?(?:[/?#]\S*)?", re.IGNORECASE)
FULL_NAME = re.compile(r"(?!(?:owner|user)/(?:name|repo|repository)$|n/a$)([\w-]+/[\w.-]+?)(?:\.git)?/?", re.IGNORECASE)
BULLET = re.compile(r"^\s*(?:[-*+•]|\d+[.)])\s+")
LINES_AN_ENTRY = 3  # At most, since a cell can have line breaks.

Row = tuple[int, list[str]]


def open_list(scratch: Scratch, path: Path, fields: Mapping[str, Field], most: int) -> Source:
    """Refuses a file with more than `most` entries before any slow work."""
    kind = files.kind_of(path)
    if kind in (*links.MARKDOWN, *links.HTML):
        if addresses := links.listed_addresses(scratch, path, markdown=kind in links.MARKDOWN):
            check_length(path, len(addresses), most)
            return files.table(scratch, path, "link", ["repo"], enumerate(([each] for each in addresses), 1))
        if kind in links.MARKDOWN and (source := _bare(scratch, path)):
            return source
        raise Refusal(f"{path} has no links to GitHub repos in it.")
    if kind in files.JSON:
        return _json(scratch, path, fields, most)
    if files.is_delimited(path):
        lines = sum(1 for _ in islice(filter(str.strip, files.lines(path)), (most + 1) * LINES_AN_ENTRY))
        check_length(path, lines // LINES_AN_ENTRY, most)
    source = files.open_source(scratch, path, partial(has_required, fields))
    if files.is_delimited(path) and not has_required(fields, source.columns):
        if bare := _bare(scratch, path):
            return bare
        raise Refusal(
            f"{path} names no repos. Give one owner/name or GitHub address a line, or put a header above the columns, "
            "such as repo or owner,name. Any other column can be named with --column repo=NAME."
        )
    return source


def check_length(path: Path, entries: int, most: int) -> None:
    if entries > most:
        raise Refusal(f"{path} lists more than {most:,} repos, which is the limit for one person.")


def _repo_in(cell: object) -> str | None:
    found = (
        isinstance(cell, str)
        and len(cell) < 2000
        and (ADDRESS.fullmatch(cell.strip()) or FULL_NAME.fullmatch(cell.strip()))
    )
    return found[1].lower() if found else None


def _json(scratch: Scratch, path: Path, fields: Mapping[str, Field], most: int) -> Source:
    names = {*map(plain, fields["repo"].names.split()), "repo"}

    def is_repo(record: Record) -> bool:
        cells = {plain(key): value for key, value in record.items()}
        return bool(OWNER.among(cells) and NAME.among(cells)) or any(
            is_repo(cells[name]) if isinstance(cells[name], dict) else _repo_in(cells[name])
            for name in names & cells.keys()
        )

    def named(record: Record) -> Record:
        """`name` says too little to be a column's name, but not when it holds owner/name."""
        return record | {"repo": record["name"]} if _repo_in(record.get("name")) and not is_repo(record) else record

    values = scratch.run(f"SELECT json FROM {files.json_source(scratch, path).rows} ORDER BY row LIMIT {most + 1}")
    check_length(path, len(values), most)
    flat = scratch.folder / "list.jsonl"
    try:
        records = unwrapped(path, (json.loads(text or "null") for (text,) in values), lambda each: is_repo(named(each)))
        check_length(path, len(records), most)
        flat.write_text("".join(f"{json.dumps(named(record))}\n" for record in records), encoding="utf-8")
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path} can't be read: {str(error)[:200]}") from error
    return files.json_source(scratch, path, flat)


def _bare(scratch: Scratch, path: Path) -> Source | None:
    """A list under no header that we know. The repos show their column, and other columns need a header to count."""
    lines = [BULLET.sub("", line) if not line.lstrip().startswith(("#", "```")) else "\n" for line in files.lines(path)]
    first = next(_lines_with_a_repo(lines), None)
    if first is None:
        return None
    start, delimiter = first
    for number, line in enumerate(lines[:start], 1):
        if "/" in line and len(line.split()) == 1 and not line.lower().strip('" ').startswith(("owner/", "user/")):
            raise Refusal(f"{path}, line {number}: {line.strip()[:80]!r} is not owner/name or a GitHub address.")
    rows = [row for row in _rows(path, lines[start:], delimiter, start) if any(map(str.strip, row[1]))]
    column = _repo_column(path, rows)
    above = next((_split(line, delimiter) for line in reversed(lines[:start]) if line.strip()), [])
    if delimiter in files.DELIMITERS and len(above) == len(rows[0][1]):
        header = [*above[:column], "repo", *above[column + 1 :]]
        return files.table(scratch, path, "line", header, (row for row in rows if row[1] != above))
    cells = ((number, cells[column : column + 1] or cells[:1]) for number, cells in rows if cells != above)
    return files.table(scratch, path, "line", ["repo"], cells)


def _lines_with_a_repo(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each with what parts its cells. That is a line break if it has only one, and a space if words follow the repo."""
    for place, line in enumerate(lines[: files.MAX_TITLE_LINES + 1]):
        for delimiter in (*(each for each in files.DELIMITERS if each in line), "\n", " "):
            if any(map(_repo_in, _split(line, delimiter)[: 1 if delimiter == " " else None])):
                yield place, delimiter


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter in files.DELIMITERS:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return line.split() if delimiter == " " else [line.strip('\n \t,;"\xa0')]


def _rows(path: Path, lines: list[str], delimiter: str, above: int) -> Iterator[Row]:
    if delimiter in files.DELIMITERS:
        return files.split_rows(path, lines, delimiter, above)
    return enumerate((_split(line, delimiter) for line in lines), above + 1)


def _repo_column(path: Path, rows: list[Row]) -> int:
    """A name beside its address is one repo twice. Two columns of different repos leave open which were starred."""
    places = [place for place, cell in enumerate(rows[0][1]) if _repo_in(cell)]
    columns = {place: [_repo_in(cells[place]) if place < len(cells) else None for _, cells in rows] for place in places}
    first, *others = [place for place, repos in columns.items() if 2 * sum(map(bool, repos)) > len(rows)] or places[:1]
    for other in others:
        for (number, _), one, rival in zip(rows, columns[first], columns[other], strict=True):
            if one and rival and one != rival:
                raise Refusal(f"{path}, line {number}: it has both {one} and {rival}. Give one repo a line.")
    return first

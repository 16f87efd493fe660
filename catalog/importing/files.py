"""Opens Parquet, JSON and delimited text alike: as numbered rows with named columns of text."""

import csv
import glob
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import duckdb

from catalog.errors import Refusal
from catalog.importing.scratch import Scratch

MAX_TEXT = 20 * 10**9  # Characters in a file, once unpacked.
MAX_LINE = 10**6
MAX_RECORD = 16 * 2**20
MAX_COLUMNS = 500
MAX_TITLE_LINES = 30
DELIMITERS = ",;\t|"
JSON, PARQUET, UNREAD = (".json", ".jsonl", ".ndjson"), (".parquet", ".pq"), (".xlsx", ".xls", ".ods", ".zip")
NESTED = ("repo", "repository", "actor", "user", "parent")


@dataclass(frozen=True)
class Source:
    path: Path
    unit: str  # What its rows are called in a message.
    rows: str  # SQL for a relation with a `row` number.
    columns: dict[str, str]  # SQL for each column's text, by `plain` name.
    repeated: frozenset[str]  # The names that several columns have.
    titles: int = 0  # Lines above the header.


def plain(name: str) -> str:
    """`Starred At`, `starredAt` and `starred_at` are one name, and so are `repo.name` and `repo_name`."""
    return re.sub(r"[\W_]", "", name.lower())


def kind_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_delimited(path: Path) -> bool:
    return kind_of(path) not in (*JSON, *PARQUET, *UNREAD)


def open_source(scratch: Scratch, path: Path, is_header: Callable[[Collection[str]], bool]) -> Source:
    if (kind := kind_of(path)) in UNREAD:
        raise Refusal(f"{path}: {kind} files are not read. Save it as CSV.")
    if kind in PARQUET:
        return _parquet(scratch, path)
    return json_source(scratch, path) if kind in JSON else _delimited(scratch, path, is_header)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong with the file itself becomes a message about it."""
    try:
        if not path.is_file():
            raise Refusal(f"{path}: there is no such file.")
        yield
    except UnicodeError:
        raise Refusal(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except (OSError, EOFError, zlib.error, duckdb.Error) as error:
        cause = re.sub(r'^[\w ]*Error: | in file "[^"]*"| Try increasing.*', "", str(error).splitlines()[0])
        raise Refusal(f"{path} can't be read: {cause[:300]}") from error


def pieces(path: Path) -> Iterator[str]:
    """The file's lines, the longest in several pieces, so that none can fill the memory."""
    size = 0
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        for piece in iter(partial(file.readline, MAX_LINE + 1), ""):
            if (size := size + len(piece)) > MAX_TEXT:
                raise Refusal(f"{path} holds more than {MAX_TEXT:,} characters. Import it in parts.")
            yield piece


def lines(path: Path) -> Iterator[str]:
    for number, line in enumerate(pieces(path), 1):
        if len(line) > MAX_LINE:
            raise Refusal(f"{path}, line {number}: it is longer than {MAX_LINE:,} characters.")
        yield line


def _source(path: Path, unit: str, rows: str, columns: list[tuple[str, str]]) -> Source:
    if len(columns) > MAX_COLUMNS:
        raise Refusal(f"{path} has more than {MAX_COLUMNS} columns.")
    named = {plain(name): sql for name, sql in columns if plain(name)}
    repeated = frozenset(name for name, count in Counter(plain(name) for name, _ in columns).items() if count > 1)
    return Source(path, unit, rows, named, repeated)


def _parquet(scratch: Scratch, path: Path) -> Source:
    rows = f"(SELECT *, file_row_number + 1 AS row FROM read_parquet({_file(path)}))"
    relation = scratch.db.sql(f"SELECT * EXCLUDE (row) FROM {rows}")
    columns = []
    for name, kind in zip(relation.columns, relation.types, strict=True):
        column = '"{}"'.format(name.replace('"', '""'))
        if kind.id == "struct":
            columns += [(name + child, f"{column}[{_literal(child)}]::TEXT") for child, _ in kind.children]
        else:
            columns.append((name, f"{column}::TEXT"))
    return _source(path, "row", rows, columns)


def json_source(scratch: Scratch, path: Path, unpacked: Path | None = None) -> Source:
    """`unpacked` has the file's records, if they have been taken out of it already."""
    if unpacked is None:
        with (unpacked := scratch.folder / "records.json").open("w", encoding="utf-8") as file:
            file.writelines(pieces(path))
    # An array among the records is a page of them.
    rows = f"""(SELECT row_number() OVER () AS row, json FROM (
        SELECT unnest(if(starts_with(json, '['), json_extract(json, '$[*]'), [json])) AS json
        FROM read_json_objects({_file(unpacked)}, format = 'auto', maximum_object_size = {MAX_RECORD})
    ))"""
    inner = ", ".join(f"['{top}.' || key FOR key IN json_keys(json, '$.{top}')]" for top in NESTED)
    keys = f"list_concat(json_keys(json), {inner})"
    found = [key for (key,) in scratch.run(f"SELECT DISTINCT unnest({keys}) FROM {rows} LIMIT {MAX_COLUMNS + 1}")]
    columns = []
    for key in sorted(found):
        top, dot, rest = key.partition(".")
        steps = [top, rest] if dot and top in NESTED and top in found else [key]
        pointer = "".join("/" + step.replace("~", "~0").replace("/", "~1") for step in steps)
        columns.append((key, f"json_extract_string(json, {_literal(pointer)})"))
    if "errors" in found or "documentation_url" in found:  # `gh api` saves GitHub's error after the pages before it.
        said = "if(json_exists(json, 'documentation_url'), json ->> 'message', json ->> '$.errors[0].message')"
        for row, message in scratch.run(f"SELECT row, {said} AS said FROM {rows} WHERE said IS NOT NULL LIMIT 1"):
            raise Refusal(f"{path}, record {row}: GitHub cut this list short with {message[:200]!r}. Fetch it again.")
    return _source(path, "record", rows, columns)


def _delimited(scratch: Scratch, path: Path, is_header: Callable[[Collection[str]], bool]) -> Source:
    csv.field_size_limit(MAX_LINE)
    text = lines(path)
    top = list(islice(text, MAX_TITLE_LINES + 1))
    splits = [
        (number, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
        for number, line in enumerate(top or [""], 1)
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True)
    ]
    headers = (each for each in splits if is_header({*map(plain, each[2])}))
    # With no header in sight, the first line stands in, so that the caller can say which column it lacks.
    number, delimiter, header = next(headers, splits[0])
    rows = split_rows(path, chain(top[number:], text), delimiter, number) if is_header({*map(plain, header)}) else ()
    return replace(table(scratch, path, "line", header, rows), titles=number - 1)


def split_rows(path: Path, text: Iterable[str], delimiter: str, above: int) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of the line that it begins on."""
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = above + 1
    try:
        for cells in reader:
            yield number, cells
            number = above + reader.line_num + 1
    except csv.Error as error:
        raise Refusal(f"{path}, line {number}: a quoted cell does not end properly ({error}).") from error


def table(scratch: Scratch, path: Path, unit: str, header: list[str], rows: Iterable[tuple[int, list[str]]]) -> Source:
    source = _source(path, unit, "delimited", [(name, f"c{place}") for place, name in enumerate(header)])
    columns = ", ".join(["row BIGINT", *(f"c{place} TEXT" for place in range(len(header)))])
    scratch.fill("delimited", columns, _records(path, header, rows))
    return source


def _records(path: Path, header: list[str], rows: Iterable[tuple[int, list[str]]]) -> Iterator[list[object]]:
    width = len(header)
    for number, cells in rows:
        if any(extra.strip() for extra in cells[width:]):
            raise Refusal(f"{path}, line {number}: it has {len(cells)} cells, and the header has {width}.")
        if cells != header:  # Files that were joined repeat it.
            yield [number, *cells[:width], *[""] * (width - len(cells))]


def _literal(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


def _file(path: Path) -> str:
    """DuckDB takes a path as a pattern, or as an address to fetch."""
    return _literal(glob.escape(str(path.resolve())))

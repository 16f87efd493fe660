"""The `import_contest` command: the files of GitHub's 2009 recommendation contest."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from catalog.errors import Refusal
from catalog.importing.files import lines, reading
from catalog.importing.scratch import Scratch, open_scratch
from catalog.importing.store import Imported, store
from catalog.jobs.progress import Progress
from catalog.models import Starrer

ENDED = datetime(2009, 8, 30, tzinfo=UTC)
ID = r"0*(\d{1,9})"
LANGUAGE = re.compile(r"([^;,]{1,100});(\d{1,15})")
FORMATS = {
    "data": ("user:repo", rf"{ID}\s*:\s*{ID}"),
    "repos": ("id:owner/name,date[,parent id]", rf"{ID}:([^/,\0]{{1,60}}/[^/,\0]{{1,120}})(?:,([\d-]+)?(?:,{ID}?)?)?"),
    "lang": ("id:Language;lines,...", rf"{ID}:((?:[^;,\0]{{1,100}};\d{{1,15}}(?:,|$))*)"),
    "test": ("a user's id", ID),
}


def import_contest(folder: Path, progress: Progress) -> Imported:
    with open_scratch() as scratch:
        progress("Reading the contest's files")
        scratch.fill("watch", "row BIGINT, login TEXT, id INT", _rows(folder, "data"))
        scratch.fill("listed", "row BIGINT, id INT, name TEXT, day TEXT, parent INT", _rows(folder, "repos"))
        scratch.fill("tested", "row BIGINT, login TEXT", _rows(folder, "test", optional=True))
        languages = ((repo, _main_language(counts)) for _, repo, counts in _rows(folder, "lang", optional=True))
        scratch.fill("written", "id INT, language TEXT", languages)
        _check(scratch, folder)
        # An entry needs every id, so repos that share a name stay apart: all but the first are marked with their ids.
        scratch.run(
            """CREATE TABLE contest AS SELECT * REPLACE (
                   if(row_number() OVER (PARTITION BY lower(name) ORDER BY id) > 1, name || '~' || id, name) AS name
               ) FROM listed;
               INSERT INTO details BY NAME SELECT repo.row, repo.name, repo.id AS contest_id, language,
                   repo.day::TIMESTAMPTZ AS created_at, repo.parent IS NOT NULL AS fork, origin.name AS parent
               FROM contest AS repo LEFT JOIN written USING (id) LEFT JOIN contest AS origin ON origin.id = repo.parent;
               INSERT INTO star BY NAME SELECT watch.row, login, name, false AS exact
               FROM watch JOIN contest USING (id);
               INSERT INTO person BY NAME SELECT login FROM tested"""
        )
        return store(scratch, Starrer.Source.IMPORTED, progress, as_of=ENDED)


def _rows(folder: Path, name: str, optional: bool = False) -> Iterator[tuple[object, ...]]:
    path = folder / f"{name}.txt"
    if optional and not path.exists():
        return
    shape, pattern = FORMATS[name]
    matcher = re.compile(pattern, re.ASCII)
    with reading(path):
        for number, line in enumerate(map(str.strip, lines(path)), 1):
            if match := matcher.fullmatch(line):
                yield number, *match.groups()
            elif line:
                raise Refusal(f"{path}, line {number}: {line[:80]!r} is not {shape}.")


def _main_language(counts: object) -> str | None:
    return max(LANGUAGE.findall(str(counts)), key=lambda pair: int(pair[1]), default=(None,))[0]


def _check(scratch: Scratch, folder: Path) -> None:
    faults = {
        ("data", "repo {} is not in repos.txt"): "SELECT row, id FROM watch ANTI JOIN listed USING (id)",
        ("repos", "the id {} is used twice"): "SELECT max(row), id FROM listed GROUP BY id HAVING count(*) > 1",
        ("repos", "{!r} is not a past date, such as 2009-02-26"): r"""SELECT row, day FROM listed WHERE day IS NOT NULL
            AND NOT coalesce(try_cast(matching(day, '\d{4}-.*') AS DATE) <= today(), false)""",
    }
    for (name, cause), query in faults.items():
        for row, value in scratch.run(f"{query} ORDER BY 1 LIMIT 1"):
            raise Refusal(f"{folder / name}.txt, line {row}: {cause.format(value)}.")
    if not scratch.value("SELECT count(*) FROM watch"):
        raise Refusal(f"{folder / 'data.txt'} has no watches in it.")

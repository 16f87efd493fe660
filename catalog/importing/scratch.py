"""The scratch database of one import."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from sys import getsizeof
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow

MEMORY = "1GB"  # Beyond this DuckDB spills into the scratch folder.
BATCH_BYTES = 2**24


@dataclass(frozen=True)
class Scratch:
    db: duckdb.DuckDBPyConnection
    folder: Path

    def run(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        return self.db.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        return self.run(sql, *values)[0][0]

    def fill(self, table: str, columns: str, rows: Iterable[Sequence[object]]) -> None:
        self.run(f"CREATE OR REPLACE TABLE {table} ({columns})")
        remaining = iter(rows)
        while batch := list(_batch(remaining)):
            arrays = {f"c{place}": values for place, values in enumerate(zip(*batch, strict=True))}
            self.db.from_arrow(pyarrow.table(arrays)).insert_into(table)


def _batch(rows: Iterator[Sequence[object]]) -> Iterator[Sequence[object]]:
    size = 0
    for row in rows:
        yield row
        if (size := size + sum(map(getsizeof, row))) > BATCH_BYTES:
            return


def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@contextmanager
def open_scratch() -> Iterator[Scratch]:
    with TemporaryDirectory(prefix="unstarred-import-") as folder:
        config: dict[str, Any] = {
            "memory_limit": MEMORY,
            "threads": 2,
            "temp_directory": folder,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=config) as db:
            db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            db.execute(script("scratch.sql"))
            yield Scratch(db, Path(folder))

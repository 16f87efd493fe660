"""Moves tables between PostgreSQL and numpy in COPY's binary format, with no Python object per value."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Aggregate, BinaryField, QuerySet

HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
TRAILER = b"\xff\xff"

# A name or expression, and its type on the wire: fixed in size and never null.
Columns = dict[str, tuple[Any, str]]


def read(rows: QuerySet[Any], columns: Columns) -> dict[str, np.ndarray]:
    sql, params = rows.values_list(*(value for value, _ in columns.values())).query.sql_with_params()
    data = bytearray()
    with connection.cursor() as cursor, cursor.cursor.copy(f"COPY ({sql}) TO STDOUT (FORMAT binary)", params) as copy:
        for chunk in copy:
            data += chunk
    layout = _row({name: kind for name, (_, kind) in columns.items()})
    table = np.frombuffer(memoryview(data)[len(HEADER) : -len(TRAILER)], layout)
    return {name: table[name].astype(table[name].dtype.newbyteorder("=")) for name in columns}


def ids(rows: QuerySet[Any]) -> np.ndarray:
    """Their primary keys. They come as one value, since even an empty loop over so many rows would slow a page."""
    packed = Aggregate("pk", template="string_agg(int4send(%(expressions)s), '')", output_field=BinaryField())
    return np.frombuffer(rows.aggregate(ids=packed)["ids"] or b"", ">i4").astype(np.int32)


def write_vectors(table: str, integers: Sequence[np.ndarray], vectors: np.ndarray) -> None:
    """Into a table of integer columns followed by one of type vector."""
    kinds = {f"integer{index}": ">i4" for index in range(len(integers))} | {"vector": f"({vectors.shape[1] + 1},)>f4"}
    rows = np.zeros(len(vectors), _row(kinds))
    rows["fields"] = len(kinds)
    for name, values in zip(kinds, integers, strict=False):
        rows[name] = values
    for name, kind in kinds.items():
        rows[f"{name} size"] = np.dtype(kind).itemsize
    rows["vector"][:, 1:] = vectors
    rows["vector"].view(">i4")[:, 0] = vectors.shape[1] << 16  # A vector begins with its length and two spare bytes.
    with connection.cursor() as cursor, cursor.copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
        copy.write(HEADER + rows.tobytes() + TRAILER)


def _row(kinds: dict[str, str]) -> np.dtype:
    sized = [field for name, kind in kinds.items() for field in ((f"{name} size", ">i4"), (name, kind))]
    return np.dtype([("fields", ">i2"), *sized])

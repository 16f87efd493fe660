"""A snapshot's repo vectors in pgvector."""

from math import isqrt

import numpy as np
from django.db import connection, transaction
from pgvector import Vector

from recommender.engine.retrieval.context import nearest_in_memory
from recommender.engine.retrieval.snapshot import Snapshot
from recommender.versions import bulk

MIN_INDEXED = 20_000  # Fewer are scanned as quickly, and exactly.
PROBED = 0.1  # The share of the index's lists that a query reads.
BROAD = 0.75  # The share of repos that must be allowed for the index to be used.
SPARE = 100  # Neighbours asked for besides, since some are the person's own stars.


def write(table: str, snapshot: Snapshot) -> None:
    rows = snapshot.indexed
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TABLE {table} (place int, repo_id int, vector vector({snapshot.vectors.shape[1]}))")
        bulk.write_vectors(table, [rows, snapshot.repos.id[rows]], snapshot.vectors)
        if len(rows) >= MIN_INDEXED:  # IVFFlat, because HNSW loses many neighbours of a query with several interests.
            cursor.execute("SET LOCAL maintenance_work_mem = '512MB'")
            cursor.execute(
                f"CREATE INDEX ON {table} USING ivfflat (vector vector_ip_ops) WITH (lists = {isqrt(len(rows))})"
            )
        cursor.execute(f"ANALYZE {table}")


def nearest(table: str, snapshot: Snapshot, query: np.ndarray, limit: int, allowed: np.ndarray) -> np.ndarray:
    """An index loses neighbours under a narrow filter, so there the few that pass are scanned exactly instead."""
    indexed = len(snapshot.indexed)
    if np.count_nonzero(allowed[snapshot.indexed]) >= BROAD * indexed:
        rows = _first(table, query, limit + SPARE, probes=int(PROBED * isqrt(indexed)) + 1)
        if len(rows := rows[allowed[rows]]) >= limit:
            return rows[:limit]
    return nearest_in_memory(snapshot, query, limit, allowed)


def _first(table: str, query: np.ndarray, limit: int, probes: int) -> np.ndarray:
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        cursor.execute(
            f"""SET LOCAL ivfflat.probes = {probes}; SET LOCAL max_parallel_workers_per_gather = 0;
                SET LOCAL enable_seqscan = off; SET LOCAL jit = off"""
        )
        cursor.execute(
            f"SELECT place FROM {table} ORDER BY vector <#> %s::vector LIMIT %s", [Vector(query).to_text(), limit]
        )
        return np.array([place for (place,) in cursor], np.int32)

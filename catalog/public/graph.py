"""The co-star graph of Map of GitHub."""

import re
from collections.abc import Iterator
from datetime import date
from hashlib import sha256
from pathlib import Path

import numpy as np
from django.db import connection

from catalog.errors import Refusal
from catalog.jobs.progress import Progress
from catalog.models import GraphNode, PublicSource
from catalog.public.dot import Graph, read_graph
from catalog.public.files import files_in
from catalog.public.names import repos_named

GRAPH_DATE = date(2025, 6, 1)  # It knows the stars until May 2025, so nothing before this day may use it.
CLUSTER_FILE = re.compile(r"(?:^|/)graphs/(\d{1,9})\.graph\.dot$")


def import_graph(path: Path, progress: Progress) -> str:
    """Put this graph in the place of the stored one, unless they are the same. Return a line that says how it went."""
    digests: dict[int, str] = {}
    stored = PublicSource.objects.filter(name=PublicSource.Name.GRAPH).first()
    if stored and GraphNode.objects.exists():
        for _ in _clusters(path, digests, progress):
            pass
        if stored.digest == _combined(digests):
            return "This graph is here already."
    graph = read_graph(_clusters(path, digests, progress))
    if not len(graph.source):
        raise Refusal(f"{path} holds no graph. It should have files such as v2/graphs/0.graph.dot, with edges.")
    with repos_named(graph.names, progress) as keys:
        progress("Storing the graph")
        _store(graph, keys)
        PublicSource(PublicSource.Name.GRAPH, digest=_combined(digests)).save()
    return f"Read {len(graph.names):,} repos and {len(graph.source):,} edges in {len(digests):,} clusters."


def _clusters(path: Path, digests: dict[int, str], progress: Progress) -> Iterator[tuple[int, bytes]]:
    """Each cluster's number and file, whose digest is noted on the way."""
    for done, file in enumerate(files_in(path, CLUSTER_FILE)):
        progress("Reading the graph's clusters", done)
        cluster, content = int(file.match[1]), file.read()
        digests[cluster] = sha256(content).hexdigest()
        yield cluster, content


def _combined(digests: dict[int, str]) -> str:
    return sha256(repr(sorted(digests.items())).encode()).hexdigest()


def _store(graph: Graph, keys: list[int]) -> None:
    targets = graph.target.astype(">i4").tobytes()
    ends = (4 * np.cumsum(np.bincount(graph.source, minlength=len(keys)))).tolist()
    neighbours = (targets[start:end] for start, end in zip([0, *ends], ends, strict=False))
    rows = zip(range(len(keys)), keys, graph.cluster.tolist(), graph.degrees().tolist(), neighbours, strict=True)
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM catalog_graphnode")
        columns = "number, repo_id, cluster, degree, neighbours"
        with cursor.copy(f"COPY catalog_graphnode ({columns}) FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(["int4", "int4", "int4", "int4", "bytea"])
            for row in rows:
                copy.write_row(row)
        cursor.execute("ANALYZE catalog_graphnode")

"""Reading the graph's files: one for each cluster, in a small part of the DOT language."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from catalog.errors import Refusal
from catalog.github.records import FULL_NAME

EDGE = re.compile(r'\n[ \t]*"([^"\n]*)"[ \t]*->[ \t]*"([^"\n]*)"')
NODE = re.compile(r'\n[ \t]*"([^"\n]*)"[ \t]*\[(?:[^\n]*?"c"="?(\d{1,9}))?')
MAX_NODES, MAX_EDGES = 3_000_000, 20_000_000  # Four times the release of 2025.


@dataclass(frozen=True)
class Graph:
    """Nodes are in the order of their names, so the order of the files makes no difference."""

    names: list[str]
    cluster: np.ndarray  # (nodes,)
    source: np.ndarray  # (edges,) ascending, and for each source the most similar first
    target: np.ndarray  # (edges,)

    def degrees(self) -> np.ndarray:
        size = len(self.names)
        pairs = np.minimum(self.source, self.target).astype(np.int64) * size + np.maximum(self.source, self.target)
        ends = np.divmod(pairs[_firsts(pairs)], size)
        return np.bincount(ends[0], minlength=size) + np.bincount(ends[1], minlength=size)


def is_whole(content: bytes) -> bool:
    return b"digraph" in content[:200] and content.rstrip().endswith(b"}")


def read_graph(files: Iterable[tuple[int, bytes]]) -> Graph:
    """From each cluster's number and file."""
    numbers: dict[str, int] = defaultdict(count().__next__)

    def numbered(names: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(numbers.__getitem__, names), np.int32)

    edges, placed, edge_count = {}, {}, 0
    for cluster, content in files:
        if not is_whole(content):
            raise Refusal(f"{cluster}.graph.dot is cut short, or is not a graph in UTF-8. Download it again.")
        text = content.decode(errors="replace").replace("\r", "\n")
        edges[cluster] = numbered(chain.from_iterable(EDGE.findall(text))).reshape(-1, 2)
        nodes = NODE.findall(text)
        homes = np.array([int(home or cluster) for _, home in nodes], np.int32)
        placed[cluster] = numbered(name for name, _ in nodes), homes
        edge_count += len(edges[cluster])
        if len(numbers) > MAX_NODES or edge_count > MAX_EDGES:
            raise Refusal(f"The graph has more than {MAX_NODES:,} repos or {MAX_EDGES:,} edges.")

    order = sorted(edges)
    home = np.zeros(len(numbers), np.int32)
    for cluster in order:  # For a repo that only an edge names.
        home[edges[cluster]] = cluster
    for cluster in order:
        home[placed[cluster][0]] = placed[cluster][1]
    # An edge between clusters is in both files, and only its source's file has it in its place among the others.
    at_home = {cluster: home[edges[cluster][:, 0]] == cluster for cluster in order}
    parts = [edges[cluster][at_home[cluster] == wanted] for wanted in (True, False) for cluster in order]

    names = sorted(filter(FULL_NAME.fullmatch, numbers), key=lambda name: f"{name.lower()} {name}")
    kept = numbered(names)
    renumbered = np.full(len(numbers), -1, np.int32)
    renumbered[kept] = np.arange(len(names))
    numbers.clear()
    source, target = renumbered[np.concatenate([np.empty((0, 2), np.int32), *parts])].T
    sound = (source >= 0) & (target >= 0) & (source != target)
    source, target = source[sound], target[sound]
    distinct = _firsts(source.astype(np.int64) * len(names) + target)
    distinct = distinct[np.argsort(source[distinct], kind="stable")]
    return Graph(names, home[kept], source[distinct], target[distinct])


def _firsts(values: np.ndarray) -> np.ndarray:
    """The place at which each distinct value first occurs, in ascending order."""
    return np.sort(np.unique(values, return_index=True)[1])

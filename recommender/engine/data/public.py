"""What is public about all of GitHub: the co-star graph and the trending lists."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Columns

DEGREE_PRIOR = 2  # Added to every degree, so that a repo with one neighbour is not taken for that neighbour's twin.
STEP_WEIGHTS = (1, 2, 2)  # Of the first, second and third step of a walk.
FRONTIER = 2000  # A walk goes on from this many repos after each step.


@dataclass(frozen=True)
class Listings(Columns):
    """One row for each place in a daily trending list."""

    repo: np.ndarray
    day: np.ndarray
    rank: np.ndarray  # From 1.
    overall: np.ndarray  # Whether the list is that for all languages.

    @classmethod
    def none(cls) -> Self:
        return cls(np.int32([]), np.float32([]), np.int32([]), np.zeros(0, bool))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Graph:
    """Repos that the same people star. Its nodes are rows of the corpus."""

    day: float  # The first on which it may be used.
    links: sp.csr_array  # D^-½ (A + Aᵀ) D^-½, for the edges A and the degrees D.
    degree: np.ndarray  # [nodes + 1]. The spare last place stands for repos outside the graph.

    @classmethod
    def of(cls, day: float, start: np.ndarray, end: np.ndarray, nodes: int) -> Self:
        weights = (start != end).astype(np.float32)
        edges = sp.csr_array((weights, (start, end)), (nodes, nodes))
        edges += edges.T
        degree = edges.sum(1)
        scale = (degree + DEGREE_PRIOR) ** -0.5
        edges.data *= scale[edges.indices] * np.repeat(scale, np.diff(edges.indptr))
        return cls(day, edges, np.append(degree, np.float32(0)))

    @classmethod
    def none(cls) -> Self:
        return cls(np.inf, sp.csr_array((0, 0), dtype=np.float32), np.zeros(1, np.float32))

    def __bool__(self) -> bool:
        return bool(self.links.nnz)

    def starts(self, nodes: np.ndarray, weights: np.ndarray, walker: np.ndarray | None = None) -> sp.csr_array:
        """[walkers, nodes]. A node of -1 is left out."""
        walker, inside = np.zeros(len(nodes), int) if walker is None else walker, nodes >= 0
        places = walker[inside].astype(np.int32), nodes[inside].astype(np.int32)
        shape = walker.max(initial=0) + 1, self.links.shape[0]
        return sp.csr_array((weights[inside].astype(np.float32), places), shape)

    def steps(self, starts: sp.csr_array) -> list[sp.csr_array]:
        """[walkers, nodes] each: vN, vN² and vN³, for each walker's starting weights v and the links N."""
        return list(accumulate(STEP_WEIGHTS, lambda reached, _: _strongest(reached) @ self.links, initial=starts))[1:]

    def walk(self, starts: sp.csr_array) -> sp.csr_array:
        return walked(self.steps(starts))

    def favouring_known(self, walk: sp.csr_array, power: float = 0.25) -> tuple[np.ndarray, np.ndarray]:
        """The nodes that one walker reached, and their weights × degree^power. The links alone favour the obscure."""
        return walk.indices, walk.data * (self.degree[walk.indices] + DEGREE_PRIOR) ** power

    def spread(self, values: np.ndarray) -> np.ndarray:
        """[nodes, columns]: the same sum, over every node's values at once."""
        total = np.zeros_like(values)
        for weight in STEP_WEIGHTS:
            values = self.links @ values
            total += weight * values
        return total


def walked(steps: list[sp.csr_array]) -> sp.csr_array:
    """vN + 2vN² + 2vN³"""
    return sum(weight * step for weight, step in zip(STEP_WEIGHTS, steps, strict=True))


def _strongest(reached: sp.csr_array) -> sp.csr_array:
    most, reached = max(FRONTIER // reached.shape[0], FRONTIER // 4), reached.copy()
    for row in np.split(reached.data, reached.indptr[1:-1]):
        if len(row) > most:
            row[row < np.partition(row, -most)[-most]] = 0
    reached.eliminate_zeros()
    return reached

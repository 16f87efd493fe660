"""The corpus on one day, arranged so that any history gets a shelf at once."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from recommender.engine import tensors
from recommender.engine.arrays import Groups
from recommender.engine.data.corpus import Corpus, Repos
from recommender.engine.data.public import Graph
from recommender.engine.models.embeddings import Embeddings, EncodedRepos
from recommender.engine.retrieval.facts import FACTS

GRAPH_LAG = 120  # Days that a repo needs to gather the stars that would put it in the graph.


@dataclass(frozen=True)
class Snapshot:
    """Sparse matrices hold each star's age in days: NaN unless it is exact, and oldest first within a row."""

    now: float
    repos: Repos
    embeddings: Embeddings
    graph: Graph
    listed: sp.csr_array  # [repos, 1]: the days on which each was in a trending list.
    listed_lately: np.ndarray  # Rows.
    indexed: (
        np.ndarray
    )  # The rows that are known by more than a name, or well known. Only these are searched by vector.
    vectors: np.ndarray  # [indexed, towers' dimensions]
    vector_slot: np.ndarray  # [repos]: a place in `indexed`, or -1.
    by_id: Groups
    by_owner: Groups
    by_name: Groups
    by_family: Groups
    family: np.ndarray  # [repos]: a label that a fork tree shares.
    parent: np.ndarray  # [repos]: a row, or -1.
    count: np.ndarray  # [repos]
    log_popularity: np.ndarray  # [repos]: the log of how likely anybody is to star it now.
    facts: dict[str, np.ndarray]  # [repos] each; those that the corpus has data for.
    pool: np.ndarray  # The rows that text and taste are compared with one by one.
    pool_text: np.ndarray
    pool_vectors: np.ndarray
    hot_direction: np.ndarray  # The mean vector of what is being starred this week.
    factor_rows: np.ndarray  # Of `Factors.keys`, or -1.
    factor_slot: np.ndarray  # [repos]: the reverse.
    by_cluster: Groups  # Factor slots by repo cluster.
    cluster_stars: sp.csr_array  # [clusters of people, repos]: the share who starred it.
    people: Groups  # By id.
    stars: sp.csr_array  # [people, repos]
    fresh_stars: sp.csr_array  # [people, repos]
    starrers: sp.csr_array  # [repos, people]
    volume: np.ndarray  # [people]: stars in all.
    activity: np.ndarray  # [people]: stars lately.
    norm: np.ndarray  # [people]: the length of their idf-weighted stars.
    taste: np.ndarray  # [people, text width]

    @cached_property
    def dated(self) -> bool:
        return bool(self.fresh_stars.nnz)

    @cached_property
    def has_forks(self) -> bool:
        return bool((self.parent >= 0).any())

    @property
    def has_text(self) -> bool:
        return bool(self.embeddings.texts.shape[1])

    @property
    def has_lists(self) -> bool:
        return bool(len(self.listed_lately))

    @cached_property
    def promoted(self) -> np.ndarray:
        """[repos]"""
        return self.repos.showable & ~self.repos.doubtful

    @cached_property
    def latest_push(self) -> float:
        """The day from which idleness is measured."""
        return float(np.fmax(self.now, np.nanmax(self.repos.pushed, initial=0)))

    @cached_property
    def superseded(self) -> np.ndarray:
        """The rows that name a successor."""
        return np.flatnonzero(self.repos.successor)

    def encode(self, rows: np.ndarray) -> EncodedRepos:
        return self.embeddings.encode(self.repos[rows])

    def text(self, rows: np.ndarray) -> np.ndarray:
        return self.pool_text if rows is self.pool else self.embeddings.texts[self.repos.text[rows]]

    def is_new(self, rows: np.ndarray) -> np.ndarray:
        """Whether they came too late for the graph, as far as we know."""
        first_seen = np.fmin(self.repos.created[rows], self.now - self.fact("first_star_age")[rows])
        return (self.repos.node[rows] < 0) & (first_seen > self.graph.day - GRAPH_LAG)

    def fact(self, name: str) -> np.ndarray:
        return self.facts.get(name, np.broadcast_to(np.float32("nan"), len(self.repos)))

    def trending(self, half_life: int) -> np.ndarray:
        return self.facts.get(f"trend_{half_life}", np.broadcast_to(np.float32(0), len(self.repos)))


def save_snapshot(snapshot: Snapshot, path: Path) -> None:
    tensors.save(tensors.flatten(snapshot, "snapshot"), path)


def load_snapshot(path: Path) -> Snapshot:
    return tensors.rebuild(Snapshot, "snapshot", tensors.load(path))


def digest_of(corpus: Corpus) -> str:
    """Changes when a snapshot of the corpus would: with its data, or with the facts that this release derives."""
    digest = sha256(repr([*FACTS]).encode())
    for array in tensors.flatten(corpus, "corpus").values():
        digest.update(array.data)
    return digest.hexdigest()

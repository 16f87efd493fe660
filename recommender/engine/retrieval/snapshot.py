"""The corpus on one day, arranged so that any history gets a shelf at once."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Self

import numpy as np
import scipy.sparse as sp

from recommender.engine import tensors
from recommender.engine.arrays import Columns, Groups
from recommender.engine.data.corpus import Corpus, Repos
from recommender.engine.models.towers import Towers
from recommender.engine.retrieval.facts import FACTS


@dataclass(frozen=True)
class EncodedRepos(Columns):
    """Repos as one model sees them. The first columns are those of `Repos`."""

    id: np.ndarray
    owner: np.ndarray
    name: np.ndarray
    language: np.ndarray
    script: np.ndarray
    parent: np.ndarray
    content: np.ndarray
    slot: np.ndarray  # In the towers' id table.

    @classmethod
    def of(cls, repos: Repos, towers: Towers, content: np.ndarray | None = None) -> Self:
        content = towers.inputs.content(repos) if content is None else content
        slots = towers.slots(repos)
        return cls(repos.id, repos.owner, repos.name, repos.language, repos.script, repos.parent, content, slots)


@dataclass(frozen=True)
class Snapshot:
    """Sparse matrices hold each star's age in days: NaN unless it is exact, and oldest first within a row."""

    now: float
    text_columns: np.ndarray  # Where the text starts and stops in `repos.content`.
    repos: EncodedRepos
    vectors: np.ndarray  # [repos, towers' dimensions]
    showable: np.ndarray
    doubtful: np.ndarray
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
        return bool(np.ptp(self.text_columns))

    def text(self, rows: np.ndarray) -> np.ndarray:
        return self.repos.content[rows, slice(*self.text_columns)]

    def text_of(self, repos: EncodedRepos) -> np.ndarray:
        return repos.content[:, slice(*self.text_columns)]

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

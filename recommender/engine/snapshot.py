"""The corpus on one day, arranged so that any history gets a shelf at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Columns, Groups
from recommender.engine.corpus import Repos
from recommender.engine.facts import FACTS, HALF_LIVES
from recommender.engine.tower_training import slots_of
from recommender.engine.towers import Towers


@dataclass(frozen=True)
class Profiles(Columns):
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
        content = towers.layout.content(repos) if content is None else content
        slots = slots_of(towers, repos.id)
        return cls(repos.id, repos.owner, repos.name, repos.language, repos.script, repos.parent, content, slots)


@dataclass(frozen=True)
class Snapshot:
    """Sparse matrices hold each star's age in days: NaN unless it is exact, and oldest first within a row."""

    now: float
    text_width: int
    repos: Profiles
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
    trend: np.ndarray  # [HALF_LIVES, repos]
    heat: np.ndarray  # [repos]: the log of how likely anybody is to star it now.
    facts: np.ndarray  # [repos, FACTS]: what the ranker knows of a repo whoever asks.
    pool: np.ndarray  # The rows that text and taste are compared with one by one.
    pool_text: np.ndarray
    pool_vectors: np.ndarray
    factor_rows: np.ndarray  # Of `Factors.ids`, or -1.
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

    def text(self, rows: np.ndarray) -> np.ndarray:
        return self.repos.content[rows, : self.text_width]

    def fact(self, name: str) -> np.ndarray:
        return self.facts[:, list(FACTS).index(name)]

    def trending(self, half_life: int) -> np.ndarray:
        return self.trend[HALF_LIVES.index(half_life)]

"""Matrix factorisation, with clusters of repos and of people in its space."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
from implicit.cpu.als import AlternatingLeastSquares
from scipy.cluster.vq import kmeans2
from threadpoolctl import threadpool_limits

from recommender.engine.arrays import top, unit
from recommender.engine.data.corpus import Corpus
from recommender.engine.data.identity import RepoKeys

MAX_REPOS = 30_000
MIN_STARS = 3
CONFIDENCE = 8.0  # The weight of a star, against 1 for its absence.
REGULARIZATION = 40.0


@dataclass(frozen=True)
class Factors:
    """Of the most starred repos. People are folded in when they ask, so none is stored."""

    keys: RepoKeys
    vectors: np.ndarray  # [keys, factors]
    gram: np.ndarray  # The part of a fold-in that is the same for everyone.
    repo_cluster: np.ndarray  # [keys]
    people_centres: np.ndarray  # [clusters, factors]
    confidence: float = CONFIDENCE

    @classmethod
    def fit(cls, corpus: Corpus, seed: int, start: Self | None = None) -> Self:
        rows = np.sort(top(corpus.star_counts, min(MAX_REPOS, int(np.sum(corpus.star_counts >= MIN_STARS)))))
        keys = RepoKeys.of(corpus.repos)[rows]
        starred = sp.csr_matrix(corpus.matrix(np.ones_like(corpus.ages))[:, rows])
        size = start.vectors.shape[1] if start else int(np.clip(len(corpus.people) // 128 * 8, 16, 96))
        rng = np.random.default_rng(seed)
        vectors, people = (rng.normal(0, 0.01, (count, size)).astype(np.float32) for count in starred.shape[::-1])
        if start:
            earlier = start.keys.find(keys)
            vectors[earlier >= 0] = start.vectors[earlier[earlier >= 0]]
        if starred.nnz:
            with threadpool_limits(1, "blas"):
                als = AlternatingLeastSquares(size, REGULARIZATION, CONFIDENCE, iterations=2 if start else 10)
                als.item_factors, als.user_factors = vectors, people
                als.fit(starred, show_progress=False)
        gram = vectors.T @ vectors + REGULARIZATION * np.eye(size, dtype=np.float32)
        return cls(keys, vectors, gram, _clusters(vectors, rng)[1], _clusters(people[starred.getnnz(1) > 0], rng)[0])

    def fold_in(self, slots: np.ndarray) -> np.ndarray:
        """The factors of somebody who starred `keys[slots]`: (YᵀY + λI + (c − 1) SᵀS)⁻¹ c Σ S, for their rows S."""
        starred = self.vectors[slots]
        return np.linalg.solve(
            self.gram + (self.confidence - 1) * starred.T @ starred, self.confidence * starred.sum(0)
        )

    def people_cluster(self, totals: np.ndarray) -> np.ndarray:
        """The cluster of each person, from the sum of the vectors of their stars."""
        return (totals @ self.people_centres.T).argmax(-1)


def _clusters(vectors: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    if len(vectors) < 2:
        return np.ones((1, vectors.shape[1]), np.float32), np.zeros(len(vectors), np.int32)
    with warnings.catch_warnings(action="ignore"):  # An empty cluster does no harm.
        centres, labels = kmeans2(unit(vectors), min(200, int(len(vectors) ** 0.5)), 4, minit="points", rng=rng)
    return unit(centres), labels

"""The repos around one repo, in three senses. Each function gives rows, best first."""

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import top
from recommender.engine.ranking.rerank import similarity
from recommender.engine.retrieval.context import QueryContext

NEAR = 300
FAME = 0.05  # Among repos that are about as close, people want the ones that are known.
GITHUB_DISCOUNT = 7  # The log of how many stars on GitHub one here stands for.
TOGETHER = 0.5


def starred_together(context: QueryContext, limit: int) -> np.ndarray:
    """`context` has starred just the one repo, here and below."""
    return _best(_co_stars(context), limit)


def similar(context: QueryContext, limit: int, together: float = TOGETHER) -> np.ndarray:
    """Close in the trained space and in text; `together` is how much shared starrers count as well."""
    snapshot, repo = context.snapshot, context.history.stars
    vector = context.retrieval.towers.place(repo.content, repo.slot)[0]
    shared = _co_stars(context) * together
    in_pool = top(snapshot.pool_text @ context.text[0] + snapshot.pool_vectors @ vector, NEAR)
    rows = np.unique(np.r_[context.nearest(vector, NEAR), snapshot.pool[in_pool], _best(shared, NEAR)])
    rows = rows[context.allowed[rows]]
    fame = np.fmax(np.log1p(snapshot.count[rows]), np.log1p(snapshot.fact("github_stars")[rows]) - GITHUB_DISCOUNT)
    return rows[top(similarity(context, repo, rows)[0] + FAME * fame + shared[rows], limit)]


def _co_stars(context: QueryContext) -> np.ndarray:
    """[repos]: near a cosine of starrers, in which somebody who stars everything counts for little."""
    snapshot, people = context.snapshot, context.co_starrers.indices
    if len(people) < 2:
        return np.zeros(len(snapshot.count))
    theirs = snapshot.stars[people]
    theirs = sp.csr_array((np.ones_like(theirs.data), theirs.indices, theirs.indptr), theirs.shape)
    weights = snapshot.volume[people] ** -0.5
    shared, weighted = np.c_[np.ones_like(weights), weights].T @ theirs
    cosine = weighted / weights.mean() / np.sqrt((len(people) + 3) * (snapshot.count + 3))
    return cosine * (shared > 1) * context.allowed


def _best(scores: np.ndarray, limit: int) -> np.ndarray:
    rows = np.flatnonzero(scores)
    return rows[top(scores[rows], limit)]

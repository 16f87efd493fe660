"""The repos around one repo, in three senses. Each function gives rows, best first.

The context's history is that one repo.
"""

import numpy as np

from recommender.engine.arrays import top
from recommender.engine.ranking.rerank import staleness
from recommender.engine.ranking.subjects import READ, SHELF, Terms, on_subject
from recommender.engine.retrieval.context import QueryContext

NEAR = 300
SIMILAR = SHELF._replace(consensus=0.0, centre=7.0, nearest=2.2, text=3.3, degree=0.3, stars=1.3, same_owner=-1.5)
PURPOSE = SIMILAR._replace(walk=0.3, text=12.0, degree=0.0, stars=1.2, language=0.0)
NEW = 1.0
SHRINKAGE = 3  # Starrers added to both repos, so that two or three shared ones prove little.


def similar(context: QueryContext, limit: int, weights: Terms[float] = SIMILAR) -> np.ndarray:
    snapshot, subject = context.snapshot, context.subjects[0]
    if snapshot.has_text:
        closeness = (snapshot.embeddings.texts @ subject)[snapshot.repos.text[snapshot.indexed]]
        near = snapshot.indexed[top(closeness + 0.03 * np.log1p(snapshot.count[snapshot.indexed]), NEAR)]
    else:
        near = context.nearest(subject, NEAR)
    (found,) = on_subject(context, np.zeros(1, int), near, max(READ, limit))
    return found.rows[top(found.scores(weights) + NEW * found.new - staleness(context, found.rows), limit)]


def same_purpose(context: QueryContext, limit: int) -> np.ndarray:
    return similar(context, limit, PURPOSE)


def starred_together(context: QueryContext, limit: int) -> np.ndarray:
    """By all of GitHub's stars where the graph has the repo, and otherwise by the corpus's."""
    graph, node = context.snapshot.graph, context.history.stars.node
    rows, scores = _co_stars(context)
    if node[0] >= 0:
        rows, scores = graph.favouring_known(graph.walk(graph.starts(node, np.ones(1))))
    kept = context.allowed[rows]
    return rows[kept][top(scores[kept], limit)]


def _co_stars(context: QueryContext) -> tuple[np.ndarray, np.ndarray]:
    """Near a cosine of starrers, in which somebody who stars everything counts for little."""
    snapshot, people = context.snapshot, context.co_starrers.indices
    theirs = snapshot.stars[people]
    weights = snapshot.volume[people] ** -0.5
    rows, repo, shared = np.unique(theirs.indices, return_inverse=True, return_counts=True)
    weighted = np.bincount(
        repo, np.repeat(weights / weights.mean() if len(people) else weights, np.diff(theirs.indptr))
    )
    cosine = weighted / np.sqrt((len(people) + SHRINKAGE) * (snapshot.count[rows] + SHRINKAGE))
    return rows[shared > 1], cosine[shared > 1]

"""Where candidates come from. A source scores some repos, and its own best are kept.

To add one, write a function and list it in `SOURCES`. Its score and rank become features of the next model trained.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from recommender.engine.arrays import decay, tally, top
from recommender.engine.retrieval.building import MAX_STARS
from recommender.engine.retrieval.context import QueryContext
from recommender.engine.retrieval.fashion import listing_score

Scored = tuple[np.ndarray, np.ndarray]  # Distinct rows, and their scores.
NOTHING: Scored = (np.empty(0, np.int32), np.empty(0, np.float32))

TASTE_WEIGHT = 0.55
NEIGHBOURS = 100
MEMBERS = 50  # Of one owner, name, family or cluster.
LOOK_BACK = 300  # Owners, or names.
TEXT_STARS, TEXT_OWN = 32, 16  # How many of the latest stars and own repos look for text like theirs.
TEXT_POPULARITY = 0.04  # The cosine that a unit of log popularity is worth.
LATELY_HALF_LIFE = 20
RARITY = 0.3
OLD_STAR = 0.02  # The least that a star says for its owner.
GENERATIONS = 10
WALK_HALF_LIFE = 20  # In later stars.
STEP_FAME = 0.5  # The power of a repo's degree in the score of a single step.


@dataclass(frozen=True)
class Source:
    score: Callable[[QueryContext], Scored]
    limit: int
    reason: str


def towers(context: QueryContext) -> Scored:
    """The nearest repos in the trained space, however obscure."""
    rows = (
        context.nearest(context.query, context.retrieval.sources["towers"])
        if len(context.rows) + len(context.history.own)
        else NOTHING[0]
    )
    return rows, context.retrieval.vectors(rows) @ context.query


def towers_today(context: QueryContext) -> Scored:
    """Taste, with today's popularity added back."""
    snapshot = context.snapshot
    return snapshot.pool, towers_score(context, snapshot.pool_vectors, snapshot.pool)


def towers_score(context: QueryContext, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """TASTE_WEIGHT × the towers' logit + log popularity. `vectors` are those of `rows`."""
    weight = TASTE_WEIGHT / context.retrieval.towers.shape.temperature
    return vectors @ context.query * weight + context.snapshot.log_popularity[rows]


def trending(context: QueryContext, half_life: int) -> Scored:
    pool = context.snapshot.pool
    return (pool, context.snapshot.trending(half_life)[pool]) if context.snapshot.dated else NOTHING


def most_starred(context: QueryContext) -> Scored:
    """Over every repo under a filter, so that a page fills however narrow it is."""
    rows = (
        context.snapshot.pool if context.only is None else np.flatnonzero(context.only | (context.snapshot.count > 0))
    )
    return rows, context.snapshot.count[rows]


def similar_people(context: QueryContext, affinity: str) -> Scored:
    """What they starred lately."""
    if not context.snapshot.dated or affinity not in context.affinity:
        return NOTHING
    return _stars_of(context, affinity, half_life=LATELY_HALF_LIFE)


def walk(context: QueryContext) -> Scored:
    """Three random steps: to a star, to somebody who shares it, to a star of theirs."""
    return _stars_of(context, "walk")


def co_occurrence(context: QueryContext) -> Scored:
    """Like the walk, with rare repos weighted up at both ends."""
    rows, scores = _stars_of(context, "stars")
    return rows, scores * context.snapshot.count[rows] ** -RARITY


def factors(context: QueryContext) -> Scored:
    if not len(context.factor_slots):
        return NOTHING
    model, rows = context.retrieval.factors, context.snapshot.factor_rows
    return rows[rows >= 0], (model.vectors @ model.fold_in(context.factor_slots))[rows >= 0]


def repo_clusters(context: QueryContext) -> Scored:
    """The best-liked repos of the clusters that they star from."""
    clusters, stars = np.unique(context.retrieval.factors.repo_cluster[context.factor_slots], return_counts=True)
    slots, which = context.snapshot.by_cluster.members(clusters, MEMBERS)
    rows = context.snapshot.factor_rows[slots]
    return rows[rows >= 0], (np.log(stars / stars.sum())[which] + context.snapshot.log_popularity[rows])[rows >= 0]


def people_cluster(context: QueryContext) -> Scored:
    if not len(context.factor_slots):
        return NOTHING
    model, shares = context.retrieval.factors, context.snapshot.cluster_stars
    cluster = model.people_cluster(model.vectors[context.factor_slots].sum(0))
    stars = slice(*shares.indptr[cluster : cluster + 2])
    return shares.indices[stars], shares.data[stars]


def text_of_stars(context: QueryContext) -> Scored:
    return _reads_like(context, context.text[-TEXT_STARS:])


def text_of_own_repos(context: QueryContext) -> Scored:
    return _reads_like(context, context.history.own.text_vector[:TEXT_OWN])


def same_owner(context: QueryContext) -> Scored:
    snapshot = context.snapshot
    owners = np.unique(context.history.stars.owner)
    weights = tally(context.history.stars.owner, owners, context.recency + OLD_STAR)
    best = top(weights, LOOK_BACK)
    rows, which = snapshot.by_owner.members(owners[best], MEMBERS)
    starred = np.bincount(which, snapshot.count[rows] > 0, len(best)).clip(1)  # The others may lie in the future.
    return rows, np.log(weights[best] / np.sqrt(starred))[which] + snapshot.log_popularity[rows] / 2


def same_name(context: QueryContext) -> Scored:
    names = np.unique(np.r_[context.history.stars.name[-LOOK_BACK:], context.history.own.name])
    rows = context.snapshot.by_name.members(names, MEMBERS)[0]
    return rows, context.snapshot.log_popularity[rows]


def fork_tree(context: QueryContext) -> Scored:
    """Parents first, then earlier ancestors, then children, then the rest of the family."""
    snapshot, mine = context.snapshot, context.rows[context.known]
    if not snapshot.has_forks:
        return NOTHING
    parents = snapshot.by_id.first(np.r_[context.history.stars.parent, context.history.own.parent])
    generations = [parents[parents >= 0]]
    while len(generations[-1]) and len(generations) < GENERATIONS:
        older = snapshot.parent[generations[-1]]
        generations.append(older[older >= 0])
    ancestors = np.concatenate(generations)
    rows = np.union1d(
        ancestors, snapshot.by_family.members(np.unique(snapshot.family[np.r_[mine, ancestors]]), MEMBERS)[0]
    )
    kinship = np.select(
        [np.isin(rows, parents), np.isin(rows, ancestors), np.isin(snapshot.parent[rows], mine)], [3, 2, 1]
    )
    return rows, kinship + 1 - 1 / (snapshot.count[rows] + 2)


def graph_step(context: QueryContext) -> Scored:
    """The neighbours of all their stars in the co-star graph."""
    graph, nodes = context.snapshot.graph, context.history.stars.node[-MAX_STARS:]
    if not graph:
        return NOTHING
    reached = graph.starts(nodes, context.slow_recency[-MAX_STARS:] + OLD_STAR) @ graph.links
    return graph.favouring_known(reached, STEP_FAME)


def graph_walk(context: QueryContext) -> Scored:
    """Three steps from their latest stars."""
    graph, nodes = context.snapshot.graph, context.history.stars.node[-LOOK_BACK:]
    if not graph:
        return NOTHING
    reached = graph.walk(graph.starts(nodes, decay(np.arange(len(nodes))[::-1], WALK_HALF_LIFE)))
    return graph.favouring_known(reached)


def github_trending(context: QueryContext) -> Scored:
    rows = context.snapshot.listed_lately
    return (rows, listing_score(context, rows)) if len(rows) else NOTHING


def _stars_of(context: QueryContext, affinity: str, half_life: float | None = None) -> Scored:
    """Σ affinity over the closest people who starred each repo; with a half-life, over their fresh stars alone."""
    snapshot, weights = context.snapshot, context.affinity[affinity]
    people = top(weights, min(NEIGHBOURS, int(np.count_nonzero(weights))))
    theirs = (snapshot.fresh_stars if half_life else snapshot.stars)[people]
    votes = np.repeat(weights[people], np.diff(theirs.indptr)) * (decay(theirs.data, half_life) if half_life else 1)
    totals = np.bincount(snapshot.vector_slot[theirs.indices], votes)
    slots = np.flatnonzero(totals > 0)
    return snapshot.indexed[slots], totals[slots].astype(np.float32)


def _reads_like(context: QueryContext, texts: np.ndarray) -> Scored:
    if not texts.any():
        return NOTHING
    snapshot = context.snapshot
    return snapshot.pool, (texts @ snapshot.pool_text.T).max(0) + TEXT_POPULARITY * snapshot.log_popularity[
        snapshot.pool
    ]


SOURCES = {
    "towers": Source(towers, 30, "taste"),
    "towers_today": Source(towers_today, 300, "taste"),
    "trending_week": Source(partial(trending, half_life=3), 150, "rising"),
    "trending": Source(partial(trending, half_life=30), 200, "rising"),
    "most_starred": Source(most_starred, 50, "popular"),
    "people_by_stars": Source(partial(similar_people, affinity="stars"), 100, "people"),
    "people_by_recent_stars": Source(partial(similar_people, affinity="recent"), 100, "people"),
    "people_followed": Source(partial(similar_people, affinity="leaders"), 100, "people"),
    "people_by_text": Source(partial(similar_people, affinity="text"), 100, "people"),
    "walk": Source(walk, 100, "together"),
    "co_occurrence": Source(co_occurrence, 100, "together"),
    "factors": Source(factors, 100, "together"),
    "repo_clusters": Source(repo_clusters, 30, "together"),
    "people_cluster": Source(people_cluster, 30, "people"),
    "text_of_stars": Source(text_of_stars, 100, "text"),
    "text_of_own_repos": Source(text_of_own_repos, 30, "own"),
    "same_owner": Source(same_owner, 100, "owner"),
    "graph_step": Source(graph_step, 200, "together"),
    "graph_walk": Source(graph_walk, 150, "together"),
    "github_trending": Source(github_trending, 150, "rising"),
    "same_name": Source(same_name, 20, "name"),
    "fork_tree": Source(fork_tree, 50, "fork"),
}

"""Where candidates come from. A source scores some repos, and its own best are kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import fading, tally, top
from recommender.engine.seeker import Seeker
from recommender.engine.towers import TEMPERATURE

Scored = tuple[np.ndarray, np.ndarray]  # Distinct rows, and their scores.
NOTHING: Scored = (np.empty(0, np.int32), np.empty(0, np.float32))

TASTE_WEIGHT = 0.55
NEIGHBOURS = 100
MEMBERS = 50  # Of one owner, name, family or cluster.


@dataclass(frozen=True)
class Source:
    score: Callable[[Seeker], Scored]
    limit: int
    reason: str


def towers(seeker: Seeker) -> Scored:
    """The nearest repos in the trained space, however obscure."""
    rows = (
        seeker.nearest(seeker.query, SOURCES["towers"].limit)
        if len(seeker.rows) + len(seeker.history.own)
        else NOTHING[0]
    )
    return rows, seeker.snapshot.vectors[rows] @ seeker.query


def towers_today(seeker: Seeker) -> Scored:
    """Taste, with today's popularity added back."""
    snapshot = seeker.snapshot
    return snapshot.pool, snapshot.pool_vectors @ seeker.query * (TASTE_WEIGHT / TEMPERATURE) + snapshot.heat[
        snapshot.pool
    ]


def trending(seeker: Seeker, half_life: int) -> Scored:
    pool = seeker.snapshot.pool
    return (pool, seeker.snapshot.trending(half_life)[pool]) if seeker.snapshot.dated else NOTHING


def most_starred(seeker: Seeker) -> Scored:
    """Over every repo under a filter, so that a page fills however narrow it is."""
    rows = seeker.snapshot.pool if seeker.only is None else np.arange(len(seeker.only))
    return rows, seeker.snapshot.count[rows]


def similar_people(seeker: Seeker, likeness: str) -> Scored:
    """What they starred lately."""
    if not seeker.snapshot.dated or likeness not in seeker.affinity:
        return NOTHING
    return _stars_of(seeker.affinity[likeness], seeker.snapshot.fresh_stars, half_life=20)


def walk(seeker: Seeker) -> Scored:
    """Three random steps: to a star, to somebody who shares it, to a star of theirs."""
    return _stars_of(seeker.affinity["walk"], seeker.snapshot.stars)


def co_occurrence(seeker: Seeker) -> Scored:
    """Like the walk, with rare repos weighted up at both ends."""
    rows, scores = _stars_of(seeker.affinity["stars"], seeker.snapshot.stars)
    return rows, scores * seeker.snapshot.count[rows] ** -0.3


def factors(seeker: Seeker) -> Scored:
    if not len(seeker.factor_slots):
        return NOTHING
    model, rows = seeker.upstream.factors, seeker.snapshot.factor_rows
    return rows[rows >= 0], (model.vectors @ model.fold_in(seeker.factor_slots))[rows >= 0]


def repo_clusters(seeker: Seeker) -> Scored:
    """The best-liked repos of the clusters that they star from."""
    clusters, stars = np.unique(seeker.upstream.factors.repo_cluster[seeker.factor_slots], return_counts=True)
    slots, which = seeker.snapshot.by_cluster.members(clusters, MEMBERS)
    rows = seeker.snapshot.factor_rows[slots]
    return rows[rows >= 0], (np.log(stars / stars.sum())[which] + seeker.snapshot.heat[rows])[rows >= 0]


def people_cluster(seeker: Seeker) -> Scored:
    if not len(seeker.factor_slots):
        return NOTHING
    model, shares = seeker.upstream.factors, seeker.snapshot.cluster_stars
    cluster = model.people_cluster(model.vectors[seeker.factor_slots].sum(0))
    stars = slice(*shares.indptr[cluster : cluster + 2])
    return shares.indices[stars], shares.data[stars]


def text_of_stars(seeker: Seeker) -> Scored:
    return _reads_like(seeker, seeker.text[-32:])


def text_of_own_repos(seeker: Seeker) -> Scored:
    return _reads_like(seeker, seeker.history.own.content[:16, : seeker.snapshot.text_width])


def same_owner(seeker: Seeker) -> Scored:
    snapshot = seeker.snapshot
    owners = np.unique(seeker.history.stars.owner)
    weights = tally(seeker.history.stars.owner, owners, seeker.recency + 0.02)
    best = top(weights, 300)
    rows, which = snapshot.by_owner.members(owners[best], MEMBERS)
    starred = np.bincount(which, snapshot.count[rows] > 0, len(best)).clip(1)  # The others may lie in the future.
    return rows, np.log(weights[best] / np.sqrt(starred))[which] + snapshot.heat[rows] / 2


def same_name(seeker: Seeker) -> Scored:
    names = np.unique(np.r_[seeker.history.stars.name[-300:], seeker.history.own.name])
    rows = seeker.snapshot.by_name.members(names, MEMBERS)[0]
    return rows, seeker.snapshot.heat[rows]


def fork_tree(seeker: Seeker) -> Scored:
    """Parents first, then earlier ancestors, then children, then the rest of the family."""
    snapshot, mine = seeker.snapshot, seeker.rows[seeker.known]
    if not snapshot.has_forks:
        return NOTHING
    parents = snapshot.by_id.first(np.r_[seeker.history.stars.parent, seeker.history.own.parent])
    generations = [parents[parents >= 0]]
    while len(generations[-1]) and len(generations) < 10:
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


def _stars_of(affinity: np.ndarray, stars: sp.csr_array, half_life: float | None = None) -> Scored:
    people = top(affinity, min(NEIGHBOURS, int(np.count_nonzero(affinity))))
    theirs = stars[people]
    theirs.data = fading(theirs.data, half_life) if half_life else np.ones_like(theirs.data)
    totals = sp.csr_array(affinity[None, people]) @ theirs
    return totals.indices, totals.data


def _reads_like(seeker: Seeker, texts: np.ndarray) -> Scored:
    if not texts.any():
        return NOTHING
    snapshot = seeker.snapshot
    return snapshot.pool, (texts @ snapshot.pool_text.T).max(0) + 0.04 * snapshot.heat[snapshot.pool]


SOURCES = {
    "towers": Source(towers, 30, "taste"),
    "towers_today": Source(towers_today, 300, "taste"),
    "trending_week": Source(partial(trending, half_life=3), 150, "rising"),
    "trending": Source(partial(trending, half_life=30), 200, "rising"),
    "most_starred": Source(most_starred, 50, "popular"),
    "people_by_stars": Source(partial(similar_people, likeness="stars"), 100, "people"),
    "people_by_recent_stars": Source(partial(similar_people, likeness="recent"), 100, "people"),
    "people_followed": Source(partial(similar_people, likeness="leaders"), 100, "people"),
    "people_by_text": Source(partial(similar_people, likeness="text"), 100, "people"),
    "walk": Source(walk, 100, "together"),
    "co_occurrence": Source(co_occurrence, 100, "together"),
    "factors": Source(factors, 100, "together"),
    "repo_clusters": Source(repo_clusters, 30, "together"),
    "people_cluster": Source(people_cluster, 30, "people"),
    "text_of_stars": Source(text_of_stars, 100, "text"),
    "text_of_own_repos": Source(text_of_own_repos, 30, "own"),
    "same_owner": Source(same_owner, 100, "owner"),
    "same_name": Source(same_name, 20, "name"),
    "fork_tree": Source(fork_tree, 50, "fork"),
}

"""Which repos belong in each view of a shelf. Each function gives a mask of rows."""

import numpy as np

from recommender.engine.arrays import top, unit
from recommender.engine.models.embeddings import EncodedRepos
from recommender.engine.retrieval.context import Retrieval
from recommender.engine.retrieval.snapshot import Snapshot

GEM_GITHUB_STARS = 2000
GEM_DEGREE, GEM_LISTED_DAYS = 30, 3
YOUNG_DAYS = 90
NEAREST = 500


def gems(snapshot: Snapshot) -> np.ndarray:
    """Little known on GitHub or, where its count is missing, among the corpus's less starred."""
    github_stars, usual = snapshot.fact("github_stars"), snapshot.count[snapshot.pool]
    obscure_here = snapshot.count <= (np.median(usual) if len(usual) else 0)
    obscure_here &= snapshot.graph.degree[snapshot.repos.node] < GEM_DEGREE
    obscure_here &= ~(snapshot.fact("listed_days") > GEM_LISTED_DAYS)
    return np.where(np.isnan(github_stars), obscure_here, github_stars < GEM_GITHUB_STARS) & (snapshot.trending(30) < 3)


def rising(snapshot: Snapshot) -> np.ndarray:
    """Starred here or listed by GitHub more lately than before, or young and already noticed on GitHub."""
    lately = snapshot.trending(14)
    young = (snapshot.fact("age") < YOUNG_DAYS) & (snapshot.fact("github_stars") >= 100)
    listed = (snapshot.fact("last_listed_age") <= 14) & (snapshot.fact("listed_10") > snapshot.fact("listed_60") / 3)
    return young | listed | ((lately > 1) & (lately > snapshot.trending(90) / 4))


def around(retrieval: Retrieval, interest: EncodedRepos) -> np.ndarray:
    """The nearest to an interest's centre, and what the graph leads to from it. Looser lets trends in."""
    snapshot, inside = retrieval.snapshot, np.zeros(len(retrieval.snapshot.repos), bool)
    if not len(interest):
        return inside
    members, graph = retrieval.subjects_of(interest), snapshot.graph
    centre, rows = unit(members.sum(0)), snapshot.pool
    if graph:
        walk = graph.walk(graph.starts(interest.node, np.ones(len(interest))))
        rows = np.union1d(rows, walk.indices[top(walk.data, len(rows) // 4)])
    closeness = retrieval.subjects(rows) @ centre
    nearest = np.quantile(closeness, max(0.97, 1 - NEAREST / len(closeness)))
    inside[rows[closeness >= min(np.percentile(members @ centre, 50), nearest)]] = True
    return inside

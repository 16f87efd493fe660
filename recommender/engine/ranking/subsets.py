"""Which repos belong in each view of a shelf. Each function gives a mask of rows."""

import numpy as np

from recommender.engine.arrays import unit
from recommender.engine.retrieval.context import Retrieval
from recommender.engine.retrieval.snapshot import EncodedRepos, Snapshot

GEM_GITHUB_STARS = 2000
YOUNG_DAYS = 90
NEAREST = 500


def gems(snapshot: Snapshot) -> np.ndarray:
    """Little known on GitHub or, where its count is missing, among the corpus's less starred."""
    github_stars, usual = snapshot.fact("github_stars"), snapshot.count[snapshot.pool]
    obscure_here = snapshot.count <= np.median(usual) if len(usual) else False
    return np.where(np.isnan(github_stars), obscure_here, github_stars < GEM_GITHUB_STARS) & (snapshot.trending(30) < 3)


def rising(snapshot: Snapshot) -> np.ndarray:
    """Starred by several people lately and faster than before, or young and already noticed on GitHub."""
    lately = snapshot.trending(14)
    young = (snapshot.fact("age") < YOUNG_DAYS) & (snapshot.fact("github_stars") >= 100)
    return young | ((lately > 1) & (lately > snapshot.trending(90) / 4))


def around(retrieval: Retrieval, interest: EncodedRepos) -> np.ndarray:
    """As close to an interest's centre as its most typical stars are, or among the nearest. Looser lets trends in."""
    if not len(interest):
        return np.zeros(len(retrieval.snapshot.repos), bool)
    members = retrieval.towers.place(interest.content, interest.slot)
    centre = unit(members.sum(0))
    closeness = retrieval.snapshot.vectors @ centre
    nearest = np.quantile(closeness, max(0.97, 1 - NEAREST / len(closeness)))
    return closeness >= min(np.percentile(members @ centre, 75), nearest)

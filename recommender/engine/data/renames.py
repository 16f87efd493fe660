"""The graph knows repos by the names that they had in its day."""

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Groups, tally
from recommender.engine.data.corpus import Corpus


def heirs(corpus: Corpus, start: np.ndarray, end: np.ndarray, graph_day: float) -> np.ndarray:
    """[repos]: the row that takes each one's place among the edges, which is its own unless it has changed owner.

    That shows as a name that is in the graph once, on a repo that nobody here had starred, and outside it once, on a
    repo that somebody had starred by the graph's day. Namesakes are common, so that person must also have starred
    one of its neighbours by then.
    """
    repos, stars, size = corpus.repos, corpus.stars[corpus.stars.day < graph_day], len(corpus.repos)
    in_graph, early = np.bincount(np.r_[start, end], minlength=size) > 0, np.bincount(stars.repo, minlength=size) > 0
    inside, outside = np.flatnonzero(in_graph), np.flatnonzero(early & ~in_graph & ~repos.fork)
    names = repos.name[outside]
    unique = (tally(repos.name[inside], names) == 1) & (tally(names, names) == 1)
    new, old = outside[unique], inside[Groups.of(repos.name[inside]).first(names[unique])]

    edges = sp.csr_array((np.ones(len(start), bool), (start, end)), (size, size))
    starrers = sp.csr_array((np.ones(len(stars), bool), (stars.repo, stars.person)), (size, len(corpus.people)))
    witnessed = ((edges[old] + edges[:, old].T) @ starrers * starrers[new]).sum(1) > 0
    moved = witnessed & ~early[old] & (repos.github_id[old] == 0)
    heir = np.arange(size, dtype=np.int32)
    heir[old[moved]] = new[moved]
    return heir

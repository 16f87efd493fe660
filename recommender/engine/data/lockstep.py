"""Finds accounts that move together: they star the same little-known repos in the same weeks."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from recommender.engine.arrays import tally
from recommender.engine.data.corpus import Corpus

PERIOD_DAYS = 45
QUIET = 2  # A repo is little known in a period if it had no more stars before it,
CROWD = 60  # and gained no more than this during it.
MIN_SHARED = 4
MIN_COSINE = 0.3
MIN_RING = 3
MAX_RING_SHARE = 1 / 3  # Of the people. More than that are the corpus, not a few accounts in it.


def ring_mates(corpus: Corpus) -> np.ndarray:
    """[stars]: how many accounts of the starrer's ring, itself included, gave that star in that period; else 1.

    Two accounts are linked in a period if the cosine of their stars on little-known repos is MIN_COSINE, and twice
    that of the usual person's closest match: where everybody has a close circle, having one is no sign.
    A ring is a connected group. Stars without an exact date make up one more period, before all others.
    """
    stars = corpus.stars
    period = np.nan_to_num(corpus.ages // PERIOD_DAYS, nan=2**12 - 1).astype(np.int64)
    bursts, burst, gained = np.unique(
        stars.repo.astype(np.int64) << 12 | period, return_inverse=True, return_counts=True
    )
    earlier = np.cumsum(corpus.star_counts)[bursts >> 12] - np.cumsum(gained)
    quiet = ((earlier <= QUIET) & (gained <= CROWD))[burst]
    accounts, account, sizes = np.unique(
        (stars.person.astype(np.int64) << 12 | period)[quiet], return_inverse=True, return_counts=True
    )
    mates = np.ones(len(stars))
    if not len(accounts):
        return mates
    gave = sp.csr_array((np.ones(len(account), np.float32), (account, burst[quiet])), (len(accounts), len(bursts)))
    shared = sp.triu(gave @ gave.T, 1, "coo")
    cosine = shared.data / np.sqrt(sizes[shared.row] * sizes[shared.col]) * (shared.data >= MIN_SHARED)
    closest = np.zeros(len(accounts))
    np.maximum.at(closest, np.r_[shared.row, shared.col], np.tile(cosine, 2))
    usual = np.median(closest[sizes >= MIN_SHARED]) if cosine.any() else 0
    linked = cosine >= max(MIN_COSINE, 2 * usual)
    links = sp.coo_array((cosine[linked], (shared.row[linked], shared.col[linked])), shared.shape)
    group = connected_components(links, directed=False)[1]
    members = np.bincount(group)[group]
    in_ring = (members >= MIN_RING) & (members <= MAX_RING_SHARE * np.count_nonzero(np.diff(corpus.starts)))
    together = (group[account].astype(np.int64) << 32 | burst[quiet])[in_ring[account]]
    mates[np.flatnonzero(quiet)[in_ring[account]]] = tally(together, together)
    return mates

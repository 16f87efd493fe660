"""Finds little-known repos that copy a well-known one's name or description."""

import numpy as np

from recommender.engine.arrays import Groups, tally, top, unit
from recommender.engine.data.corpus import Corpus, Repos

WELL_KNOWN = 8  # Vouched stars here,
GITHUB_STARS_PER_STAR = 500  # where this many on GitHub count as one,
NEIGHBOURS_PER_STAR = 6  # and so do this many neighbours in the graph.
KNOWN_OWNER = 4.5  # Vouched stars on all of an owner's repos.
GENERIC = 3  # A name that this many well-known repos share, such as "cli", is nobody's.
ORIGINALS = 3000  # The best known, whose text is compared with that of the repos that are being starred.
RECENT_DAYS = 90
SAME_TEXT = 0.9  # The cosine of two texts that differ in a word or so.


def copies(corpus: Corpus, repos: Repos, support: np.ndarray) -> np.ndarray:
    """[repos]. `support` is each one's vouched stars. What a well-known owner publishes is no copy."""
    fame = np.fmax(support, repos.github_stars / GITHUB_STARS_PER_STAR)
    fame = np.fmax(fame, corpus.graph.degree[repos.node] / NEIGHBOURS_PER_STAR)
    originals = np.flatnonzero(fame >= WELL_KNOWN)
    # GitHub's counts don't clear a copy, since stars can be bought.
    owner = np.unique(repos.owner, return_inverse=True)[1]
    little_known = (np.bincount(owner, support)[owner] < KNOWN_OWNER) & (fame < 4 * WELL_KNOWN)
    little_known &= ~corpus.public
    copied, suspects = np.zeros(len(repos), bool), np.flatnonzero(little_known)
    for column in (repos.name, repos.description):
        taken, key = column[originals], column[suspects]
        original = np.r_[fame[originals], 0][Groups.of(taken, fame[originals]).first(key)]
        copied[suspects] |= (tally(taken, key) < GENERIC) & (key != 0) & (original > 2 * fame[suspects])
    best = originals[top(fame[originals], ORIGINALS)]
    recent = np.unique(corpus.stars.repo[corpus.ages < RECENT_DAYS])
    recent = recent[(little_known & (repos.description != 0))[recent]]
    if len(best):
        texts, theirs = (unit(corpus.texts[repos.text[rows]].astype(np.float32)) for rows in (recent, best))
        copied[recent] |= ((texts @ theirs.T > SAME_TEXT) & (fame[best] > 2 * fame[recent, None])).any(1)
    return copied

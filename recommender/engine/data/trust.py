"""A few accounts can't make a trend: stars count as far as they are vouched for.

A star weighs its account's standing. The stars that a ring gives to one repo weigh as much as one star, or nothing if
the ring is most of the repo's starrers. A repo's support is the sum of those weights, and it keeps at most twice that
many dated stars, and none from a ring without standing. So newcomers can add to a trend that established people
have begun, but can't begin one.
"""

from dataclasses import replace

import numpy as np

from recommender.engine.arrays import tally
from recommender.engine.data.copies import copies
from recommender.engine.data.corpus import Corpus, Stars
from recommender.engine.data.lockstep import ring_mates

STARS_PER_SUPPORT = 2
VOUCHED = 0.5  # The support that a repo needs to be promoted,
VOUCHED_ALONE = 0.03  # or this, with only one star: that is no trend, and people with few stars find good repos too.
GITHUB_STARS = 20  # This many besides ours vouch for it too, as a place in the graph or the lists does.
FLOOD = 100  # Stars within about a month on repos that nobody else has starred.


def vetted(corpus: Corpus) -> Corpus:
    """Without the stars that nothing vouches for, and with `repos.doubtful` set. It uses nothing after `now`."""
    stars, count, repos = corpus.stars, corpus.star_counts, corpus.known_repos()
    mates = ring_mates(corpus)
    captured = (mates > 1) & (mates > count[stars.repo] / 2)
    weights = corpus.standing[stars.person] / mates * ~captured * ~_flooded(corpus)
    support = np.bincount(stars.repo, weights, len(repos))
    witnessed = (repos.github_stars >= GITHUB_STARS + count) & (np.bincount(stars.repo, captured, len(repos)) == 0)
    unheard_of = (count == 0) & np.isnan(repos.github_stars)  # Imported for its details alone, so nobody is pushing it.
    vouched = (support >= np.where(count > 1, VOUCHED, VOUCHED_ALONE)) | witnessed | unheard_of | corpus.public
    doubtful = ~vouched | copies(corpus, repos, support)

    by_weight = np.lexsort((-weights, stars.repo))
    place = np.empty(len(stars), int)
    place[by_weight] = np.arange(len(stars)) - (np.cumsum(count) - count)[stars.repo[by_weight]]
    in_ring = (np.bincount(stars.person, captured, len(corpus.people)) > 0) & (corpus.standing < VOUCHED)
    excess = stars.exact & (place > 0) & ((place + 1 > STARS_PER_SUPPORT * support[stars.repo]) | in_ring[stars.person])
    return replace(corpus, stars=stars[~excess], repos=replace(corpus.repos, doubtful=doubtful))


def _flooded(corpus: Corpus) -> np.ndarray:
    """[stars]. Where most of the usual person's stars are lone ones, as in a small corpus, a lone star is no sign."""
    stars, volume = corpus.stars, np.diff(corpus.starts)
    flooded = corpus.star_counts[stars.repo] == 1
    if (
        not len(stars)
        or np.median(np.bincount(stars.person, flooded, len(volume))[volume > 0] / volume[volume > 0]) > 0.5
    ):
        return np.zeros(len(stars), bool)
    lone = stars[flooded]
    nearby = _within_a_month(lone, lone)
    # An inexact star may be part of many years' stars that were first seen together.
    backlog = ~lone.exact & (nearby < 0.8 * _within_a_month(stars, lone))
    flooded[flooded] = (nearby >= FLOOD) & ~backlog
    return flooded


def _within_a_month(counted: Stars, around: Stars) -> np.ndarray:
    """For each of `around`, how many of `counted` its starrer gave at about the same time."""
    months, month = (
        (stars.person.astype(np.int64) * 2 + stars.exact) << 16 | (np.nan_to_num(stars.day) // 30).astype(np.int64)
        for stars in (counted, around)
    )
    before, during, after = tally(months, np.r_[month - 1, month, month + 1]).reshape(3, -1)
    return during + np.maximum(before, after)

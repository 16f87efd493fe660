"""Keeps one account from putting junk on other people's shelves."""

import numpy as np

from recommender.engine.arrays import tally
from recommender.engine.corpus import Corpus, Repos, Stars

FLOOD = 100  # Stars within about a month on repos that nobody else has starred.
VOUCHED = 20  # Stars on GitHub.


def trusted(corpus: Corpus, repos: Repos) -> np.ndarray:
    """[repos]: false where a repo's only star is one of a flood, or where it has none here and few on GitHub."""
    lone = corpus.stars[corpus.star_counts[corpus.stars.repo] == 1]
    lone_nearby = _within_a_month(lone, lone)
    # Where others' stars have dates, an inexact one may be part of many years' stars that were first seen together.
    backlog = ~lone.exact & np.isfinite(corpus.now) & (lone_nearby < 0.8 * _within_a_month(corpus.stars, lone))
    github_stars = repos.counts[:, 0]
    doubtful = (corpus.star_counts == 0) & np.isfinite(github_stars)
    doubtful[lone.repo[(lone_nearby >= FLOOD) & ~backlog]] = True
    return ~doubtful | (github_stars >= VOUCHED)


def _within_a_month(counted: Stars, around: Stars) -> np.ndarray:
    """For each of `around`, how many of `counted` its starrer gave at about the same time."""
    months, month = (
        (stars.person.astype(np.int64) * 2 + stars.exact) << 16 | (np.nan_to_num(stars.day) // 30).astype(np.int64)
        for stars in (counted, around)
    )
    before, during, after = tally(months, np.r_[month - 1, month, month + 1]).reshape(3, -1)
    return during + np.maximum(before, after)

"""What the ranker knows of a repo, whoever asks."""

import numpy as np

from recommender.engine.arrays import decay
from recommender.engine.data.corpus import Corpus, Repos
from recommender.engine.retrieval import listings

# Each half-life in days, and the weight of its decayed star count in a repo's popularity.
HALF_LIVES = {1: 0, 3: 0, 7: 0.7, 14: 0.3, 30: 0.5, 90: 0.15, 365: 0.02}
ALL_TIME = 0.004  # The weight of its plain count.
UNDATED_AGE = 1000  # Days.

# Each fact, and the reason that it gives if it raises a score.
FACTS = {
    "count": "popular",
    "github_stars": "popular",
    "github_forks": "popular",
    "walk_popularity": "popular",
    "owner_stars": "",
    "owner_repos": "",
    "family_stars": "",
    "family_share": "",
    "forks": "",
    "is_fork": "",
    "archived": "",
    "age": "",
    "has_description": "",
    "log_popularity": "rising",
    **{f"trend_{days}": "rising" for days in HALF_LIVES},
    "momentum": "rising",
    "fresh_share": "rising",
    "choosy_trend": "rising",
    "first_star_age": "rising",
    "mean_star_age": "rising",
    "last_star_age": "rising",
    "owner_trend": "",
    "graph_degree": "",
    **listings.FACTS,
}


def popularity(corpus: Corpus) -> tuple[dict[int, np.ndarray], np.ndarray]:
    """Decayed star counts by half-life, and log(Σ weight × decayed count + ALL_TIME × (count + ½))."""
    trend = np.array([_total(corpus, decay(corpus.ages, days)) for days in HALF_LIVES], np.float32)
    blend = np.array([*HALF_LIVES.values()], np.float32) @ trend + ALL_TIME * (corpus.star_counts + 0.5)
    return dict(zip(HALF_LIVES, trend, strict=True)), np.log(blend, dtype=np.float32)


def star_facts(corpus: Corpus, trend: dict[int, np.ndarray], log_popularity: np.ndarray) -> dict[str, np.ndarray]:
    stars, ages, count = corpus.stars, corpus.ages, corpus.star_counts
    facts = {"count": count, "walk_popularity": _total(corpus, 1 / np.diff(corpus.starts)[stars.person])}
    if np.isnan(corpus.now):
        return facts
    trends = {f"trend_{days}": counts for days, counts in trend.items()}
    first, last = np.full((2, len(count)), np.nan, np.float32)
    np.fmax.at(first, stars.repo, (corpus.now - stars.day).astype(np.float32))
    np.fmin.at(last, stars.repo, ages)
    return {
        **facts,
        **trends,
        "log_popularity": log_popularity,
        "momentum": trends["trend_7"] / (trends["trend_90"] + 0.3),
        "fresh_share": trends["trend_30"] / (count + 1),
        "choosy_trend": _total(corpus, decay(ages, 30) / np.sqrt(corpus.activity + 5)[stars.person]),
        "first_star_age": first,
        "mean_star_age": _total(corpus, np.log1p(np.nan_to_num(ages, nan=UNDATED_AGE))) / count.clip(1),
        "last_star_age": last,
    }


def kin_facts(corpus: Corpus, parent: np.ndarray, family: np.ndarray, month: np.ndarray) -> dict[str, np.ndarray]:
    """Of a repo's owner and its fork family. Only starred repos count, since the others may lie in the future."""
    count, owner = corpus.star_counts, np.unique(corpus.repos.owner, return_inverse=True)[1]
    family_stars = np.bincount(family, count)[family]
    return {
        "owner_stars": np.bincount(owner, count)[owner] - count,
        "owner_repos": np.bincount(owner, count > 0)[owner],
        "owner_trend": np.bincount(owner, month)[owner] - month,
        "family_stars": family_stars - count,
        "family_share": count / family_stars.clip(1),
        "forks": np.bincount(parent[(parent >= 0) & (count > 0)], minlength=len(count)),
    }


def github_facts(corpus: Corpus, known: Repos, has_created: bool) -> dict[str, np.ndarray]:
    today = np.fmax(corpus.now, np.nanmax(known.created[corpus.star_counts > 0], initial=0))
    return {
        "github_stars": known.github_stars,
        "github_forks": known.github_forks,
        "is_fork": known.fork,
        "archived": known.archived,
        "has_description": known.script > 0,
        **({"age": today - known.created} if has_created else {}),
    }


def _total(corpus: Corpus, weights: np.ndarray) -> np.ndarray:
    return np.bincount(corpus.stars.repo, weights, len(corpus.repos))

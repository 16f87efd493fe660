"""What the ranker knows of a repo, whoever asks."""

import numpy as np

from recommender.engine.arrays import fading
from recommender.engine.corpus import Corpus, Repos

HALF_LIVES = (1, 3, 7, 14, 30, 90, 365)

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
    "heat": "rising",
    **{f"trend_{days}": "rising" for days in HALF_LIVES},
    "momentum": "rising",
    "fresh_share": "rising",
    "choosy_trend": "rising",
    "first_star_age": "rising",
    "mean_star_age": "rising",
    "last_star_age": "rising",
    "owner_trend": "",
    "subject_heat": "",
}


def popularity(corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Decayed star counts, [HALF_LIVES, repos], and their blend as a log: how likely anybody is to star it now."""
    trend = np.array([_total(corpus, fading(corpus.ages, days)) for days in HALF_LIVES], np.float32)
    blend = np.array([0, 0, 0.7, 0.3, 0.5, 0.15, 0.02], np.float32) @ trend + 0.004 * (corpus.star_counts + 0.5)
    return trend, np.log(blend, dtype=np.float32)


def star_facts(corpus: Corpus, trend: np.ndarray, heat: np.ndarray) -> dict[str, np.ndarray]:
    stars, ages, count = corpus.stars, corpus.ages, corpus.star_counts
    facts = {"count": count, "walk_popularity": _total(corpus, 1 / np.diff(corpus.starts)[stars.person])}
    if np.isnan(corpus.now):
        return facts
    trends = {f"trend_{days}": counts for days, counts in zip(HALF_LIVES, trend, strict=True)}
    first, last = np.full((2, len(count)), np.nan, np.float32)
    np.fmax.at(first, stars.repo, (corpus.now - stars.day).astype(np.float32))
    np.fmin.at(last, stars.repo, ages)
    return {
        **facts,
        **trends,
        "heat": heat,
        "momentum": trends["trend_7"] / (trends["trend_90"] + 0.3),
        "fresh_share": trends["trend_30"] / (count + 1),
        "choosy_trend": _total(corpus, fading(ages, 30) / np.sqrt(corpus.activity + 5)[stars.person]),
        "first_star_age": first,
        "mean_star_age": _total(corpus, np.log1p(np.nan_to_num(ages, nan=1000))) / count.clip(1),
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
        "github_stars": known.counts[:, 0],
        "github_forks": known.counts[:, 1],
        "is_fork": known.flags[:, 0],
        "archived": known.flags[:, 1],
        "has_description": known.script > 0,
        **({"age": today - known.created} if has_created else {}),
    }


def fact_table(facts: dict[str, np.ndarray]) -> np.ndarray:
    """[repos, FACTS], NaN where the corpus has no such data."""
    table = np.full((len(facts["count"]), len(FACTS)), np.nan, np.float32)
    for name, values in facts.items():
        table[:, list(FACTS).index(name)] = values
    return table


def _total(corpus: Corpus, weights: np.ndarray) -> np.ndarray:
    return np.bincount(corpus.stars.repo, weights, len(corpus.repos))

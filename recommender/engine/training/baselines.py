"""The plain methods that a shelf is measured beside."""

from collections.abc import Callable

import numpy as np

from recommender.engine.arrays import tally, top
from recommender.engine.retrieval.context import QueryContext
from recommender.engine.retrieval.snapshot import Snapshot
from recommender.engine.retrieval.sources import towers_score
from recommender.engine.training.metrics import DEPTH

ANY_LANGUAGE = 0.02

Method = Callable[[QueryContext], np.ndarray]  # Gives up to DEPTH rows, best first.


def baselines(snapshot: Snapshot) -> dict[str, Method]:
    """Those that the snapshot has data for."""
    scores = {
        "trending": snapshot.trending(30),
        "popular": snapshot.count,
        "github_stars": np.nan_to_num(snapshot.fact("github_stars")),
    }
    personal: dict[str, Method] = {"towers": towers_alone}
    if snapshot.has_lists:
        personal["github_trending"] = github_trending
    return personal | {name: _for_everyone(values) for name, values in scores.items() if values.any()}


def towers_alone(context: QueryContext) -> np.ndarray:
    rows = context.snapshot.pool[context.unseen[context.snapshot.pool]]
    return rows[top(towers_score(context, context.retrieval.vectors(rows), rows), DEPTH)]


def github_trending(context: QueryContext) -> np.ndarray:
    """Recent places in GitHub's lists, weighted by the share of the person's stars in each repo's language."""
    snapshot, languages = context.snapshot, context.history.stars.language
    rows = np.setdiff1d(snapshot.listed_lately, context.rows)
    share = tally(languages[languages != 0], snapshot.repos.language[rows]) / max(np.count_nonzero(languages), 1)
    return rows[top(snapshot.fact("listed_10")[rows] * (share + ANY_LANGUAGE), DEPTH)]


def _for_everyone(scores: np.ndarray) -> Method:
    order = top(scores, int(np.count_nonzero(scores)))
    return lambda context: np.setdiff1d(order[: DEPTH + len(context.rows)], context.rows, assume_unique=True)[:DEPTH]

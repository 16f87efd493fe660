"""Orders GitHub's trending repos for one person. It needs no corpus, so it also serves until there is a ranker."""

import numpy as np

from recommender.engine.arrays import tally, unit
from recommender.engine.retrieval.context import QueryContext

LOOK_BACK = 200
FLOOR = 0.05
# In log-odds. docs/evaluation.md says how they were chosen.
WEIGHTS = {
    "listed": 0.2,
    "listed_overall": 0.3,
    "starred_here": 0.8,
    "language": 1.0,
    "age": -0.15,
    "centre": 1.2,
    "nearest": 1.9,
    "new": 1.6,
    "same_owner": 0.4,
    "not_lately": -3.0,
}
LATELY = 60  # Days.


def listing_score(context: QueryContext, rows: np.ndarray) -> np.ndarray:
    snapshot, stars, recency = context.snapshot, context.history.stars, context.slow_recency
    repos, theirs, mine = snapshot.repos, context.retrieval.subjects(rows), context.subjects[-LOOK_BACK:]
    weights = recency * (stars.language != 0)
    terms = {
        "listed": np.log(snapshot.fact("listed_10")[rows] + FLOOR),
        "listed_overall": np.log(snapshot.fact("listed_overall")[rows] + FLOOR),
        "starred_here": np.log1p(snapshot.trending(30)[rows]),
        "language": np.log(tally(stars.language, repos.language[rows], weights / (weights.sum() + 1)) + FLOOR),
        "age": np.log1p(np.nan_to_num(snapshot.fact("first_listed_age")[rows], nan=LATELY)),
        "centre": theirs @ unit(recency[-LOOK_BACK:] @ mine),
        "nearest": (mine @ theirs.T).max(0, initial=0),
        "new": (repos.node[rows] < 0) & bool(snapshot.graph),  # Since it may have no subject to score by.
        "same_owner": np.isin(repos.owner[rows], stars.owner),
        "not_lately": ~(snapshot.fact("last_listed_age")[rows] < LATELY),
    }
    return np.sum([WEIGHTS[name] * values for name, values in terms.items()], 0)

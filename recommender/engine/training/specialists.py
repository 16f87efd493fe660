"""Does somebody who stars one subject get a shelf on it? Subjects are GitHub's topics, which no model reads."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.retrieval.context import QueryContext, Retrieval
from recommender.engine.retrieval.history import History
from recommender.engine.training.baselines import Method

STARS, PAGE = 30, 24


@dataclass(frozen=True)
class Topics:
    members: list[np.ndarray]  # The ids of each topic's repos.
    tagged: np.ndarray  # The ids of all repos whose topics are known.


def on_subject(retrieval: Retrieval, topics: Topics, methods: dict[str, Method]) -> dict[str, float]:
    """For simulated people with STARS repos of one topic: the share of their first page that has it too.

    Picks whose topics are unknown can't be judged, and are left out.
    """
    snapshot, rng = retrieval.snapshot, np.random.default_rng(0)
    right, judged = dict.fromkeys(methods, 0), dict.fromkeys(methods, 0)
    for ids in topics.members:
        rows = snapshot.by_id.first(ids)
        rows = rows[(rows >= 0) & snapshot.repos.showable[rows]]
        if len(rows) >= 2 * STARS:
            context = QueryContext(retrieval, History.of_list(snapshot, rng.choice(rows, STARS, replace=False)))
            for name, method in methods.items():
                page = snapshot.repos.id[method(context)[:PAGE]]
                right[name] += int(np.isin(page, ids).sum())
                judged[name] += int(np.isin(page, topics.tagged).sum())
    return {name: right[name] / judged[name] for name in methods if judged[name]}

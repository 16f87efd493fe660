"""Turns a visitor's feedback, view and filters into the engine's terms."""

from functools import reduce

import numpy as np

from recommender.engine.ranking import subsets
from recommender.engine.ranking.rerank import RerankOptions
from recommender.engine.retrieval.context import QueryContext
from recommender.picks import Options, View, Visitor
from recommender.serving.current import Served

MAX_FEEDBACK = 200  # Of each kind, that pull on their neighbours.


def context_for(served: Served, visitor: Visitor, options: Options) -> QueryContext:
    history, masks = served.history(visitor), []
    if options.only:
        masks.append(served.passing(options.only.q()))
    if options.view != View.FOR_YOU:
        masks.append({View.GEMS: subsets.gems, View.RISING: subsets.rising}[options.view](served.snapshot))
    if options.focus:
        history = history.only(np.isin(history.stars.id, list(options.focus)))
        masks.append(subsets.around(served.retrieval, history.stars))
    return served.context(history, reduce(np.logical_and, masks) if masks else None)


def rerank_options(served: Served, visitor: Visitor, options: Options) -> RerankOptions:
    fatigue = np.zeros(len(served.snapshot.repos) + 1, np.float32)  # A spare place for repos that it lacks.
    fatigue[served.snapshot.by_id.first(np.array(list(visitor.fatigue)))] = list(visitor.fatigue.values())
    liked, dismissed = (served.encode(ids[-MAX_FEEDBACK:]) for ids in (visitor.liked, visitor.dismissed))
    fashion = 1.0 if options.view == View.RISING else 0.0 if options.focus else None
    # Without stars, what they liked is all their history, and so counts in full already.
    return RerankOptions(options.adventure, liked if visitor.starrer else None, dismissed, fatigue, fashion)

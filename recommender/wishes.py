"""Turns a visitor's feedback, view and filters into the engine's terms."""

from functools import reduce

import numpy as np

from recommender.engine import views
from recommender.engine.ranking import Wishes
from recommender.engine.seeker import Seeker
from recommender.picks import Options, View, Visitor
from recommender.serving import Served

MAX_FEEDBACK = 200  # Of each kind, that pull on their neighbours.


def seeker_for(served: Served, visitor: Visitor, options: Options) -> Seeker:
    history, masks = served.history(visitor), []
    if options.only:
        masks.append(served.passing(options.only.q()))
    if options.view != View.FOR_YOU:
        masks.append({View.GEMS: views.gems, View.RISING: views.rising}[options.view](served.snapshot))
    if options.focus:
        history = history.only(np.isin(history.stars.id, list(options.focus)))
        masks.append(views.around(served.upstream, history.stars))
    return served.seeker(history, reduce(np.logical_and, masks) if masks else None)


def wishes_of(served: Served, visitor: Visitor, options: Options) -> Wishes:
    fatigue = np.zeros(len(served.snapshot.repos) + 1, np.float32)  # A spare place for repos that it lacks.
    fatigue[served.snapshot.by_id.first(np.array(list(visitor.fatigue)))] = list(visitor.fatigue.values())
    liked, disliked = (served.profiles(ids[-MAX_FEEDBACK:]) for ids in (visitor.liked, visitor.disliked))
    return Wishes(options.adventure, liked, disliked, fatigue)

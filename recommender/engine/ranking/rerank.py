"""The one path behind every shelf.

The ranker orders the sources' candidates by what the person is likely to star next, which is mostly what is in fashion.
Each of their interests orders its own candidates by subject. The shelf takes turns among those lists, after the
visitor's options have moved each, and a last pass adds variety.
"""

from dataclasses import dataclass

import numpy as np

from recommender.engine.models.calibration import Correction
from recommender.engine.models.embeddings import EncodedRepos
from recommender.engine.models.ranker import Features, Ranker
from recommender.engine.ranking import blend, features
from recommender.engine.ranking.subjects import SHELF, Matches, on_subject
from recommender.engine.ranking.variety import spread
from recommender.engine.retrieval.candidates import Candidates, gather
from recommender.engine.retrieval.context import FASHION_STARS, QueryContext
from recommender.engine.retrieval.fashion import listing_score
from recommender.engine.retrieval.sources import towers_score

# How much of its log popularity a repo loses, from the popular end of the control to the adventurous one.
TILT = (-0.6, 0.1, 0.9)
ARCHIVED = 3.0  # What an archived or retired repo loses. No window can teach it, since neither has a date.
IDLE_YEARS, IDLE = (2, 5), 2.0  # What a repo comes to lose between these years since its last push.
RELATED, TWIN = 0.4, 0.8  # The similarities between which feedback on one repo comes to count for another.
RANKER_SAY = 2.5  # What its log-odds count for within an interest, times its share of the shelf.
FEEDBACK = 2.5  # What a twin of a liked repo gains, and a twin of a dismissed one loses.


@dataclass(frozen=True)
class RerankOptions:
    """These change the order, never the probability."""

    adventure: float = 0.5
    liked: EncodedRepos | None = None
    dismissed: EncodedRepos | None = None
    fatigue: np.ndarray | None = None  # [repos]
    fashion: float | None = None  # In place of how far their stars follow it.


@dataclass(frozen=True)
class Ranking:
    candidates: Candidates
    features: Features
    log_odds: np.ndarray | None  # [candidates]; None without a ranker.
    liking: np.ndarray  # [candidates]: what liked repos added.
    chosen: np.ndarray  # Places among the candidates, best first.
    by_subject: np.ndarray  # [chosen]: whether an interest put it there, and not the ranker.
    correction: Correction

    @property
    def rows(self) -> np.ndarray:
        return self.candidates.rows[self.chosen]

    @property
    def probabilities(self) -> list[float | None]:
        if self.log_odds is None:
            return [None] * len(self.chosen)
        return self.correction.probabilities(self.log_odds[self.chosen]).tolist()


def rank(context: QueryContext, ranker: Ranker | None, limit: int, options: RerankOptions = RerankOptions()) -> Ranking:
    snapshot, matches = context.snapshot, _interests(context)
    candidates = gather(context, [each.rows for each in matches])
    rows = candidates.rows
    table = features.compute(context, candidates) if ranker else Features([], np.empty((len(rows), 0)))
    log_odds = ranker.log_odds(table) if ranker and len(rows) else None
    liking = _pull(context, options.liked, rows)
    moves = liking - _pull(context, options.dismissed, rows) - staleness(context, rows)
    if options.fatigue is not None:
        moves -= options.fatigue[rows]

    # Without dates, popularity is no fashion that a trending page would show anyway, so by default it stands.
    tilt = np.interp(options.adventure, (0, 0.5, 1), (TILT[0], TILT[1] * snapshot.dated, TILT[2]))
    likely = (_without_ranker(context, rows) if log_odds is None else log_odds) - tilt * snapshot.log_popularity[rows]
    order, origin = np.argsort(-(likely + moves), kind="stable"), np.zeros(len(rows), int)
    if matches:
        follows = blend.following(context.fashion, min(len(context.known), FASHION_STARS))
        share = blend.ranker_share(follows if options.fashion is None else options.fashion, options.adventure)
        moves -= (tilt - TILT[1] * snapshot.dated) * np.log(snapshot.graph.degree[snapshot.repos.node[rows]] + 2)
        lists = _by_subject(matches, rows, moves if log_odds is None else moves + RANKER_SAY * share * log_odds)
        weights = np.bincount(context.interests, context.slow_recency[-len(context.interests) :])
        order, origin = blend.take_turns([order, *lists], share, weights)
    kept = spread(snapshot, rows[order], limit)
    correction = ranker.spec.correction if ranker else Correction()
    return Ranking(candidates, table, log_odds, liking, order[kept], origin[kept] > 0, correction)


def staleness(context: QueryContext, rows: np.ndarray) -> np.ndarray:
    repos = context.snapshot.repos
    years = np.nan_to_num(context.snapshot.latest_push - repos.pushed[rows]) / 365
    return np.maximum(ARCHIVED * (repos.archived[rows] | repos.retired[rows]), np.interp(years, IDLE_YEARS, (0, IDLE)))


def _interests(context: QueryContext) -> list[Matches]:
    """Without the graph, a corpus knows too little of any subject to improve on its ranker."""
    if not (context.snapshot.graph and len(context.rows)):
        return []
    return on_subject(context, context.interests, context.snapshot.pool)


def _by_subject(matches: list[Matches], rows: np.ndarray, moves: np.ndarray) -> list[np.ndarray]:
    """Places in `rows`, best first: for each interest, and then for the new repos of all."""
    scored = [(np.searchsorted(rows, each.rows), each.scores(SHELF)) for each in matches]
    new = np.concatenate([each.new for each in matches])
    scored.append(tuple(np.concatenate(column)[new] for column in zip(*scored, strict=True)))
    return [places[np.argsort(-(scores + moves[places]), kind="stable")] for places, scores in scored]


def _without_ranker(context: QueryContext, rows: np.ndarray) -> np.ndarray:
    if context.snapshot.has_lists:
        return listing_score(context, rows)
    degree = context.snapshot.graph.degree[context.snapshot.repos.node[rows]]
    return towers_score(context, context.retrieval.vectors(rows), rows) + np.log1p(degree)


def _pull(context: QueryContext, repos: EncodedRepos | None, rows: np.ndarray) -> np.ndarray:
    if not repos:
        return np.zeros(len(rows))
    closest = (context.retrieval.subjects_of(repos) @ context.retrieval.subjects(rows).T).max(0)
    return FEEDBACK * ((closest - RELATED) / (TWIN - RELATED)).clip(0, 1)

"""The one path behind every shelf: sources, features, the ranker, the visitor's options and a last pass for variety."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.models.calibration import Correction
from recommender.engine.models.ranker import Features, Ranker
from recommender.engine.ranking import features
from recommender.engine.ranking.variety import spread
from recommender.engine.retrieval.candidates import Candidates, gather
from recommender.engine.retrieval.context import QueryContext
from recommender.engine.retrieval.snapshot import EncodedRepos
from recommender.engine.retrieval.sources import towers_score

# How much of its log popularity a repo loses, from the popular end of the control to the adventurous one.
TILT = (-0.6, 0.1, 0.9)
ARCHIVED = 3.0  # The log-odds that an archived repo loses. No window can teach it, since archiving has no date.
RELATED, TWIN = 0.4, 0.8  # The similarities between which feedback on one repo comes to count for another.
FEEDBACK = 2.5  # The log-odds that a twin of a liked repo gains, and a twin of a dismissed one loses.


@dataclass(frozen=True)
class RerankOptions:
    """These change the order, never the probability."""

    adventure: float = 0.5
    liked: EncodedRepos | None = None
    dismissed: EncodedRepos | None = None
    fatigue: np.ndarray | None = None  # [repos]


@dataclass(frozen=True)
class Ranking:
    candidates: Candidates
    features: Features
    log_odds: np.ndarray | None  # [candidates]; None without a ranker.
    liking: np.ndarray  # [candidates]: what liked repos added.
    chosen: np.ndarray  # Places among the candidates, best first.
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
    candidates = gather(context)
    snapshot, rows = context.snapshot, candidates.rows
    table = features.compute(context, candidates)
    log_odds = ranker.log_odds(table) if ranker and len(rows) else None
    # Without dates, popularity is no fashion that a trending page would show anyway, so by default it stands.
    tilt = np.interp(options.adventure, (0, 0.5, 1), (TILT[0], TILT[1] * snapshot.dated, TILT[2]))
    liking = _pull(context, options.liked, rows)
    score = towers_score(context, snapshot.vectors[rows], rows) if log_odds is None else log_odds
    score = score - tilt * snapshot.log_popularity[rows] + liking - _pull(context, options.dismissed, rows)
    score -= ARCHIVED * snapshot.fact("archived")[rows]
    if options.fatigue is not None:
        score -= options.fatigue[rows]
    order = np.argsort(-score, kind="stable")
    chosen = order[spread(snapshot, rows[order], limit)]
    return Ranking(candidates, table, log_odds, liking, chosen, ranker.spec.correction if ranker else Correction())


def similarity(context: QueryContext, repos: EncodedRepos, rows: np.ndarray) -> np.ndarray:
    """[repos, rows]: the mean of the cosines in the trained space and, where there is text, of the text."""
    snapshot = context.snapshot
    in_space = context.retrieval.towers.place(repos.content, repos.slot) @ snapshot.vectors[rows].T
    if not snapshot.has_text:  # Repos with neither text nor an id all fall on one spot, which says nothing.
        return in_space * np.outer(repos.slot > 0, snapshot.repos.slot[rows] > 0)
    return (in_space + snapshot.text_of(repos) @ snapshot.text(rows).T) / 2


def _pull(context: QueryContext, repos: EncodedRepos | None, rows: np.ndarray) -> np.ndarray:
    if not repos:
        return np.zeros(len(rows))
    return FEEDBACK * ((similarity(context, repos, rows).max(0) - RELATED) / (TWIN - RELATED)).clip(0, 1)

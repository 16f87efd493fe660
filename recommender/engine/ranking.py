"""The one path behind every shelf: sources, features, the ranker, the visitor's wishes and a last pass for variety."""

from dataclasses import dataclass

import numpy as np

from recommender.engine import features
from recommender.engine.calibration import Correction
from recommender.engine.candidates import Candidates, gather
from recommender.engine.features import Features
from recommender.engine.ranker import Ranker
from recommender.engine.seeker import Seeker
from recommender.engine.snapshot import Profiles
from recommender.engine.sources import TASTE_WEIGHT
from recommender.engine.towers import TEMPERATURE
from recommender.engine.variety import spread

# How much of a repo's heat is taken from its log-odds, from the popular end of the control to the adventurous one.
TILT = (-0.6, 0.1, 0.9)
ARCHIVED = 3.0  # The log-odds that an archived repo loses. No window can teach it, since archiving has no date.
FEEDBACK = 2.5  # The log-odds that a twin of a liked repo gains, and a twin of a disliked one loses.


@dataclass(frozen=True)
class Wishes:
    """These change the order, never the probability."""

    adventure: float = 0.5
    liked: Profiles | None = None
    disliked: Profiles | None = None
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


def rank(seeker: Seeker, ranker: Ranker | None, limit: int, wishes: Wishes = Wishes()) -> Ranking:
    candidates = gather(seeker)
    snapshot, rows = seeker.snapshot, candidates.rows
    table = features.compute(seeker, candidates)
    log_odds = ranker.log_odds(table) if ranker and len(rows) else None
    # Without dates, popularity is no fashion that a trending page would show anyway, so by default it stands.
    tilt = np.interp(wishes.adventure, (0, 0.5, 1), (TILT[0], TILT[1] * snapshot.dated, TILT[2]))
    liking = _pull(seeker, wishes.liked, rows)
    score = towers_score(seeker, rows) if log_odds is None else log_odds
    score = score - tilt * snapshot.heat[rows] + liking - _pull(seeker, wishes.disliked, rows)
    score -= ARCHIVED * snapshot.fact("archived")[rows]
    if wishes.fatigue is not None:
        score -= wishes.fatigue[rows]
    order = np.argsort(-score, kind="stable")
    chosen = order[spread(snapshot, rows[order], limit)]
    return Ranking(candidates, table, log_odds, liking, chosen, ranker.correction if ranker else Correction())


def towers_score(seeker: Seeker, rows: np.ndarray) -> np.ndarray:
    return seeker.snapshot.vectors[rows] @ seeker.query * (TASTE_WEIGHT / TEMPERATURE) + seeker.snapshot.heat[rows]


def likeness(seeker: Seeker, repos: Profiles, rows: np.ndarray) -> np.ndarray:
    """[repos, rows]: the mean of the cosines in the trained space and, where there is text, of the text."""
    snapshot = seeker.snapshot
    in_space = seeker.upstream.towers.place(repos.content, repos.slot) @ snapshot.vectors[rows].T
    if not snapshot.text_width:  # Repos with neither text nor an id all fall on one spot, which says nothing.
        return in_space * np.outer(repos.slot > 0, snapshot.repos.slot[rows] > 0)
    return (in_space + repos.content[:, : snapshot.text_width] @ snapshot.text(rows).T) / 2


def _pull(seeker: Seeker, repos: Profiles | None, rows: np.ndarray) -> np.ndarray:
    if not repos:
        return np.zeros(len(rows))
    return FEEDBACK * ((likeness(seeker, repos, rows).max(0) - 0.4) / 0.4).clip(0, 1)

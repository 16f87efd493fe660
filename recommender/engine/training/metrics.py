"""Figures for a set of lists against the stars that followed, with 95% intervals from resampling people."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from recommender.engine.training.report import Figures, Interval

DEPTH = 100
DRAWS = 1000


@dataclass(frozen=True)
class Targets:
    """One row per hidden star. `person` counts from 0 over the people scored."""

    person: np.ndarray
    repo: np.ndarray
    reachable: np.ndarray  # Somebody had starred the repo before.
    off_trend: np.ndarray

    def ranks(self, lists: np.ndarray) -> np.ndarray:
        """From 1, or infinity for a miss. `lists` is [people, DEPTH] of rows, padded with -1."""
        hits = lists[self.person] == self.repo[:, None]
        return np.where(hits.any(1), hits.argmax(1) + 1, np.inf)

    def by_person(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.person, values)


def figures(lists: np.ndarray, targets: Targets, counts: np.ndarray) -> Figures:
    """`counts` is [repos]: the stars that each had before."""
    ranks, shown, tens = targets.ranks(lists), lists[lists >= 0], lists[:, :10][lists[:, :10] >= 0]
    report: dict[str, Any] = {}
    for prefix, counted in (("", targets.reachable), ("of_all_", np.ones_like(targets.reachable))):
        stars = targets.by_person(counted)
        ideal = np.r_[0, np.cumsum(1 / np.log2(np.arange(DEPTH) + 2))][stars.astype(int).clip(max=DEPTH)]
        report[f"{prefix}mrr"] = interval(targets.by_person(counted / ranks), stars)
        report[f"{prefix}ndcg"] = interval(targets.by_person(counted / np.log2(ranks + 1)) / ideal.clip(1), stars > 0)
        for depth in (10, 50, DEPTH):
            name = f"of_all@{depth}" if prefix else f"recall@{depth}"
            report[name] = interval(targets.by_person(counted & (ranks <= depth)), stars)
    report |= {
        "off_trend_of_all@100": interval(
            targets.by_person(targets.off_trend & (ranks <= DEPTH)), targets.by_person(targets.off_trend)
        ),
        "coverage": len(np.unique(shown)) / max(int(np.count_nonzero(counts)), 1),
        "novelty": share(-np.log2((counts[shown] + 1) / (counts.sum() + 1))),
        "variety@10": len(np.unique(tens)) / max(len(tens), 1),
        "curve": [share(ranks[targets.reachable] <= depth) for depth in range(1, DEPTH + 1)],
    }
    return cast(Figures, report)


def interval(above: np.ndarray, below: np.ndarray) -> Interval:
    """The ratio of two sums over people, then its lower and upper bounds."""
    draws = np.random.default_rng(0).integers(len(above), size=(DRAWS, len(above)))
    bounds = np.percentile(above[draws].sum(1) / below[draws].sum(1).clip(1), [2.5, 97.5])
    return [float(above.sum() / max(below.sum(), 1)), *bounds.tolist()]


def calibration(predicted: np.ndarray, starred: np.ndarray) -> list[tuple[float, float, int]]:
    """The mean probability, the share starred and the number of picks, for each tenth of the picks."""
    tenths = np.array_split(np.argsort(predicted), 10)
    return [(share(predicted[rows]), share(starred[rows]), len(rows)) for rows in tenths if len(rows)]


def share(values: np.ndarray) -> float:
    return float(values.sum() / max(len(values), 1))

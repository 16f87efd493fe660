"""Gives each candidate a probability: trees say which repos a person will star, and a regression how many.

    log-odds = Σ slope × (feature − its mean)  +  trees(features)  +  activity model  +  log(share of negatives kept)

The first term is a line in taste and popularity. The trees start from it, and it goes on rising where a repo is hotter
than any that they were trained on. They learn with each person's number of stars as a known offset, so that no split
is spent on telling busy people from idle ones. The activity model then estimates that offset, which is the same all
over one shelf. The last term undoes the thinning of the negatives, which multiplied every odds by the same factor.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch

from recommender.engine.models.boosting import boost
from recommender.engine.models.calibration import Correction, regress
from recommender.engine.models.trees import Trees

MIN_STARS = 50  # With fewer to learn from there is no ranker, and the towers order the shelf.
NEGATIVES = 0.1  # The share of unstarred candidates that training keeps.
LINE = ("taste", "log_popularity")
ACTIVITY = ("activity_7", "activity_30", "activity_180", "volume")
NEWCOMER = 3  # The log of the number of stars below which somebody's activity is hardly known.
HEAVY = 10  # Stars in a window, past which each counts for less, or the trees would learn little but heavy starrers.


@dataclass(frozen=True)
class Features:
    """A feature that the corpus has no data for is left out."""

    names: list[str]
    values: np.ndarray  # [candidates, names]

    def __getitem__(self, candidates: np.ndarray | slice) -> Self:
        return replace(self, values=self.values[candidates])

    def table(self, names: Sequence[str]) -> np.ndarray:
        """[candidates, names], with NaN for those that are left out."""
        columns = {name: column for column, name in enumerate(self.names)}
        wanted = np.array([columns.get(name, -1) for name in names])
        table = self.values[:, wanted]
        table[:, wanted < 0] = np.nan
        return table


@dataclass(frozen=True)
class RankerConfig:
    trees: int = 180
    learning_rate: float = 0.06
    num_leaves: int = 24
    min_data_in_leaf: int = 150
    feature_fraction: float = 0.3
    lambda_l2: float = 50.0
    prior: tuple[float, float] = (2.8, 0.8)  # The slopes of LINE.


@dataclass(frozen=True)
class RankerSpec:
    """All of a ranker but its trees."""

    features: tuple[str, ...]
    slopes: dict[str, float]
    means: dict[str, float]
    activity_model: dict[str, float]  # A weight for each of its terms.
    negatives: float
    correction: Correction = Correction()


@dataclass(frozen=True)
class Example:
    """One person's sampled candidates, and which of them they went on to star."""

    features: Features
    starred: np.ndarray
    urgency: np.ndarray  # A weight for each candidate.
    stars: int  # How many they gave, among the candidates or not.
    stands_for: float  # People.


@dataclass(frozen=True)
class Ranker:
    trees: Trees
    spec: RankerSpec

    @classmethod
    def fit(cls, examples: Sequence[Example], config: RankerConfig, seed: int) -> Self | None:
        if sum(example.starred.sum() for example in examples) < MIN_STARS:
            return None
        names = list(dict.fromkeys(name for example in examples for name in example.features.names))
        features = Features(names, np.concatenate([example.features.table(names) for example in examples]))
        starred = np.concatenate([example.starred for example in examples])
        sizes = [len(example.starred) for example in examples]
        stars, stands_for = np.repeat([(example.stars, example.stands_for) for example in examples], sizes, 0).T
        weights = np.concatenate([example.urgency for example in examples]) * 2 / np.sqrt(stars / HEAVY + 1)
        line = np.nan_to_num(features.table(LINE))
        means = line.mean(0, float)
        line = (line - means) @ config.prior
        offset = line + np.log(stars.clip(1) * starred.sum() / (stars @ np.exp(line)))
        dataset = {"data": features.values, "label": starred, "weight": weights * (stars > 0), "init_score": offset}
        settings = vars(config) | {"objective": "binary", "max_bin": 63, "seed": seed, "verbose": -1}
        settings |= {"deterministic": True, "force_col_wise": True, "num_threads": torch.get_num_threads()}
        del settings["prior"], settings["trees"]
        trees = Trees(boost(settings, config.trees, names, **dataset))
        log_odds = line + trees.scores(features.values)
        terms = _activity_terms(features)
        activity_model = regress(np.column_stack(list(terms.values())), starred, log_odds, stands_for)
        spec = RankerSpec(
            tuple(names),
            dict(zip(LINE, config.prior, strict=True)),
            dict(zip(LINE, means.tolist(), strict=True)),
            dict(zip(terms, activity_model.tolist(), strict=True)),
            NEGATIVES,
        )
        return cls(trees, spec)

    @classmethod
    def from_text(cls, trees: str, spec: RankerSpec) -> Self:
        return cls(Trees(trees), spec)

    def to_text(self) -> str:
        return self.trees.text

    def corrected(self, correction: Correction) -> Self:
        return replace(self, spec=replace(self.spec, correction=correction))

    def log_odds(self, features: Features) -> np.ndarray:
        terms = _activity_terms(features[:1])
        activity = sum(weight * terms[name] for name, weight in self.spec.activity_model.items())
        score = sum(self._line(features).values()) + self.trees.scores(features.table(self.spec.features))
        return score + activity + np.log(self.spec.negatives)

    def contributions(self, features: Features) -> dict[str, np.ndarray]:
        """What each feature added to each candidate's log-odds."""
        gains = self.trees.credits(features.table(self.spec.features))
        line = self._line(features)
        return {name: gain + line.get(name, 0) for name, gain in zip(self.spec.features, gains.T, strict=True)}

    def _line(self, features: Features) -> dict[str, np.ndarray]:
        slopes, means = self.spec.slopes, self.spec.means
        columns = zip(slopes, features.table(list(slopes)).T.astype(float), strict=True)
        return {name: np.nan_to_num((values - means[name]) * slopes[name]) for name, values in columns}


def _activity_terms(features: Features) -> dict[str, np.ndarray]:
    logs = dict(zip(ACTIVITY, np.log1p(np.nan_to_num(features.table(ACTIVITY))).T, strict=True))
    return {"intercept": np.ones(len(features.values)), **logs, "newcomer": logs["volume"] < NEWCOMER}

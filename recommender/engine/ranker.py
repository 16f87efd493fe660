"""Gives each candidate a probability: trees say which repos a person will star, and a regression how many.

The trees learn with each person's number of stars as a known offset, so that none of their splits is spent on telling
busy people from idle ones. The regression then estimates that offset, which is the same all over one shelf. They also
start from a line in taste and heat, which goes on rising where a fashion is hotter than any that they were trained on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch  # First, because it brings the OpenMP library that LightGBM would otherwise need from the system.

# isort: split
import lightgbm

from recommender.engine.calibration import Correction, regress
from recommender.engine.credit import leaf_credits
from recommender.engine.features import Features

MIN_STARS = 50  # With fewer to learn from there is no ranker, and the towers order the shelf.
NEGATIVES = 0.1  # The share of unstarred candidates that training keeps.
PRIOR = ["taste", "heat"]
PACE = ["activity_7", "activity_30", "activity_180", "volume"]


@dataclass(frozen=True)
class RankerConfig:
    trees: int = 180
    learning_rate: float = 0.06
    num_leaves: int = 24
    min_data_in_leaf: int = 150
    feature_fraction: float = 0.3
    lambda_l2: float = 50.0
    prior: tuple[float, float] = (2.8, 0.8)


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
    booster: lightgbm.Booster
    prior: np.ndarray  # [2, PRIOR]: the line's slopes, and each feature's mean in training.
    pace: np.ndarray  # The regression's weights.
    correction: Correction = Correction()

    @classmethod
    def fit(cls, examples: Sequence[Example], config: RankerConfig, seed: int) -> Self | None:
        if sum(example.starred.sum() for example in examples) < MIN_STARS:
            return None
        names = list(dict.fromkeys(name for example in examples for name in example.features.names))
        table = np.concatenate([example.features.table(names) for example in examples])
        starred = np.concatenate([example.starred for example in examples])
        sizes = [len(example.starred) for example in examples]
        stars, stands_for = np.repeat([(example.stars, example.stands_for) for example in examples], sizes, 0).T
        # Heavy starrers are toned down, or the trees would learn little but them.
        weights = np.concatenate([example.urgency for example in examples]) * 2 / np.sqrt(stars / 10 + 1) * (stars > 0)
        line = np.nan_to_num(table[:, [names.index(name) for name in PRIOR]])
        prior = np.array([config.prior, line.mean(0)])
        line = (line - prior[1]) @ prior[0]
        offset = line + np.log(stars.clip(1) * starred.sum() / (stars @ np.exp(line)))
        data = lightgbm.Dataset(table, starred, weight=weights, init_score=offset, feature_name=names)
        settings = vars(config) | {"objective": "binary", "max_bin": 63, "seed": seed, "verbose": -1}
        settings |= {"deterministic": True, "force_col_wise": True, "num_threads": torch.get_num_threads()}
        del settings["prior"], settings["trees"]
        booster = lightgbm.train(settings, data, config.trees)
        scores = line + np.asarray(booster.predict(table, raw_score=True, num_threads=torch.get_num_threads()))
        terms = np.concatenate([_pace_terms(example.features) for example in examples])
        return cls(booster, prior, regress(terms, starred, scores, stands_for))

    @classmethod
    def from_text(cls, text: str, prior: np.ndarray, pace: np.ndarray, correction: Correction) -> Self:
        return cls(lightgbm.Booster(model_str=text), prior, pace, correction)

    def to_text(self) -> str:
        return self.booster.model_to_string()

    @cached_property
    def names(self) -> list[str]:
        return self.booster.feature_name()

    def log_odds(self, features: Features) -> np.ndarray:
        """Thinning the negatives multiplied every odds by the same factor, which is taken out again here."""
        score = self._line(features).sum(1) + self._predict(features, raw_score=True)
        return score + _pace_terms(features[:1]) @ self.pace + np.log(NEGATIVES)

    def contributions(self, features: Features) -> dict[str, np.ndarray]:
        """What each feature added to each candidate's log-odds."""
        leaves = self._predict(features, pred_leaf=True)
        gains = self._credits[np.arange(len(self._credits)), leaves].sum(1)
        gains[:, [self.names.index(name) for name in PRIOR]] += self._line(features)
        return dict(zip(self.names, gains.T, strict=True))

    @cached_property
    def _credits(self) -> np.ndarray:
        return leaf_credits(self.booster.dump_model())

    def _line(self, features: Features) -> np.ndarray:
        slopes, means = self.prior
        return np.nan_to_num((features.table(PRIOR) - means) * slopes)

    def _predict(self, features: Features, **kind: bool) -> np.ndarray:
        return np.asarray(self.booster.predict(features.table(self.names), num_threads=1, **kind))


def _pace_terms(features: Features) -> np.ndarray:
    logs = np.log1p(np.nan_to_num(features.table(PACE)))
    return np.c_[np.ones(len(logs)), logs, logs[:, -1] < 3]  # The last is for newcomers, whose pace is hardly known.

"""Gives each candidate a probability: trees say which repos a person will star, and a regression how many.

The trees learn with each person's number of stars as a known offset, so that none of their splits is spent on telling
busy people from idle ones. The regression then estimates that offset, which is the same all over one shelf.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch  # First, because it brings the OpenMP library that LightGBM would otherwise need from the system.

# isort: split
import lightgbm
from scipy.optimize import minimize
from scipy.special import expit

from recommender.engine.features import Features

MIN_STARS = 50  # With fewer to learn from there is no ranker, and the towers order the shelf.
NEGATIVES = 0.1  # The share of unstarred candidates that training keeps.
PACE = ["activity_7", "activity_30", "activity_180", "volume"]


@dataclass(frozen=True)
class RankerConfig:
    trees: int = 300
    learning_rate: float = 0.045
    num_leaves: int = 24
    min_data_in_leaf: int = 150
    feature_fraction: float = 0.3
    lambda_l2: float = 50.0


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
    pace: np.ndarray  # The regression's weights.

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
        offset = np.log(stars.clip(1) * starred.sum() / stars.sum())
        data = lightgbm.Dataset(table, starred, weight=weights, init_score=offset, feature_name=names)
        settings = vars(config) | {"objective": "binary", "max_bin": 63, "seed": seed, "verbose": -1}
        settings |= {"deterministic": True, "force_col_wise": True, "num_threads": torch.get_num_threads()}
        booster = lightgbm.train(settings, data, settings.pop("trees"))
        scores = np.asarray(booster.predict(table, raw_score=True, num_threads=torch.get_num_threads()))
        terms = np.concatenate([_pace_terms(example.features) for example in examples])
        return cls(booster, _regress(terms, starred, scores, stands_for))

    @classmethod
    def from_text(cls, text: str, pace: np.ndarray) -> Self:
        return cls(lightgbm.Booster(model_str=text), pace)

    def to_text(self) -> str:
        return self.booster.model_to_string()

    @cached_property
    def names(self) -> list[str]:
        return self.booster.feature_name()

    def log_odds(self, features: Features) -> np.ndarray:
        """Thinning the negatives multiplied every odds by the same factor, which is taken out again here."""
        return self._predict(features, raw_score=True) + _pace_terms(features[:1]) @ self.pace + np.log(NEGATIVES)

    def contributions(self, features: Features) -> dict[str, np.ndarray]:
        """What each feature added to each candidate's log-odds (SHAP values)."""
        return dict(zip(self.names, self._predict(features, pred_contrib=True).T, strict=False))

    def _predict(self, features: Features, **kind: bool) -> np.ndarray:
        return np.asarray(self.booster.predict(features.table(self.names), num_threads=1, **kind))


def _pace_terms(features: Features) -> np.ndarray:
    logs = np.log1p(np.nan_to_num(features.table(PACE)))
    return np.c_[np.ones(len(logs)), logs, logs[:, -1] < 3]  # The last is for newcomers, whose pace is hardly known.


def _regress(terms: np.ndarray, outcome: np.ndarray, offset: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Logistic regression, with a light pull towards zero for terms that the corpus says little about."""

    def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        logits, pull = offset + terms @ beta, np.r_[0, beta[1:]]
        value = weights @ (np.logaddexp(0, logits) - outcome * logits) + 5 * pull @ pull
        return value, (weights * (expit(logits) - outcome)) @ terms + 10 * pull

    return minimize(loss, np.zeros(terms.shape[1]), jac=True, method="L-BFGS-B").x

"""Boosted trees that give each candidate a probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch  # First, because it brings the OpenMP library that LightGBM would otherwise need from the system.

# isort: split
import lightgbm

from recommender.engine.features import Features

MIN_STARS = 50  # With fewer to learn from there is no ranker, and the towers order the shelf.
NEGATIVES = 0.15  # The share of unstarred candidates that training keeps.


@dataclass(frozen=True)
class RankerConfig:
    trees: int = 300
    learning_rate: float = 0.04
    num_leaves: int = 24
    min_data_in_leaf: int = 200
    feature_fraction: float = 0.3
    lambda_l2: float = 50.0


@dataclass(frozen=True)
class Example:
    """One person's sampled candidates, and which of them they went on to star."""

    features: Features
    starred: np.ndarray
    weight: float  # How many people they stand for.


@dataclass(frozen=True)
class Ranker:
    booster: lightgbm.Booster

    @classmethod
    def fit(cls, examples: Sequence[Example], config: RankerConfig, seed: int) -> Self | None:
        if sum(example.starred.sum() for example in examples) < MIN_STARS:
            return None
        names = list(dict.fromkeys(name for example in examples for name in example.features.names))
        data = lightgbm.Dataset(
            np.concatenate([example.features.table(names) for example in examples]),
            np.concatenate([example.starred for example in examples]),
            weight=np.concatenate([np.full(len(example.starred), example.weight) for example in examples]),
            feature_name=names,
        )
        settings = vars(config) | {"objective": "binary", "max_bin": 63, "seed": seed, "verbose": -1}
        settings |= {"deterministic": True, "force_col_wise": True, "num_threads": torch.get_num_threads()}
        return cls(lightgbm.train(settings, data, settings.pop("trees")))

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(lightgbm.Booster(model_str=text))

    def to_text(self) -> str:
        return self.booster.model_to_string()

    @cached_property
    def names(self) -> list[str]:
        return self.booster.feature_name()

    def log_odds(self, features: Features) -> np.ndarray:
        """Thinning the negatives multiplied every odds by the same factor, which is taken out again here."""
        return self._predict(features, raw_score=True) + np.log(NEGATIVES)

    def contributions(self, features: Features) -> dict[str, np.ndarray]:
        """What each feature added to each candidate's log-odds (SHAP values)."""
        return dict(zip(self.names, self._predict(features, pred_contrib=True).T, strict=False))

    def _predict(self, features: Features, **kind: bool) -> np.ndarray:
        return np.asarray(self.booster.predict(features.table(self.names), num_threads=1, **kind))

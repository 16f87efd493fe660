"""How a model names the repos that it has learned a row for, so that it fits any database."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from recommender.engine.arrays import Columns, Groups
from recommender.engine.data.corpus import Repos


@dataclass(frozen=True)
class RepoKeys(Columns):
    github_id: np.ndarray  # 0 if unknown.
    full_name: np.ndarray  # Hashed.

    @classmethod
    def of(cls, repos: Repos) -> Self:
        return cls(repos.github_id, repos.full_name)

    def find(self, repos: "Repos | RepoKeys") -> np.ndarray:
        """[repos]: each one's place among the keys, or -1. Where both ids are known they decide: names are reused."""
        by_id = np.where(repos.github_id > 0, self._by_id.first(repos.github_id), -1)
        by_name = self._by_name.first(repos.full_name)
        contradicted = (np.r_[self.github_id, 0][by_name] > 0) & (repos.github_id > 0)
        return np.where((by_id >= 0) | contradicted, by_id, by_name)

    @cached_property
    def _by_id(self) -> Groups:
        return Groups.of(self.github_id)

    @cached_property
    def _by_name(self) -> Groups:
        return Groups.of(self.full_name)

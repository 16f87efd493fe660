"""Small operations on arrays that the rest of the engine shares."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Columns:
    """A table: every field is an array with one row per item."""

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def __add__(self, other: Self) -> Self:
        names = (column.name for column in fields(self))
        return type(self)(*(np.concatenate([getattr(self, name), getattr(other, name)]) for name in names))


@dataclass(frozen=True)
class Groups:
    """Finds the rows that hold given keys."""

    keys: np.ndarray  # Sorted.
    rows: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, priority: np.ndarray | None = None) -> Self:
        rows = np.argsort(keys, kind="stable") if priority is None else np.lexsort((-priority, keys))
        return cls(keys[rows], rows.astype(np.int32))

    def first(self, keys: np.ndarray) -> np.ndarray:
        """One row for each key, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1, np.int32)
        at = np.searchsorted(self.keys, keys.astype(self.keys.dtype)).clip(max=len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.rows[at], -1)

    def members(self, keys: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `most` rows of each key, by priority, and which of `keys` each row came from."""
        keys = keys.astype(self.keys.dtype)
        start = np.searchsorted(self.keys, keys)
        sizes = (np.searchsorted(self.keys, keys, "right") - start).clip(max=most)
        which = np.repeat(np.arange(len(keys)), sizes)
        return self.rows[np.arange(len(which)) + (start - np.cumsum(sizes) + sizes)[which]], which


def top(scores: np.ndarray, limit: int) -> np.ndarray:
    """Where the highest scores are, highest first. Of equal ones the earlier come first, as in a stable sort."""
    if limit >= len(scores):
        return np.argsort(-scores, kind="stable")
    bar = -np.partition(-scores, limit)[limit]
    above = np.flatnonzero(scores > bar)
    return np.r_[above[np.argsort(-scores[above], kind="stable")], np.flatnonzero(scores == bar)[: limit - len(above)]]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


def tally(keys: np.ndarray, wanted: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """For each of `wanted`, the total weight of the `keys` that equal it."""
    distinct, group = np.unique(keys, return_inverse=True)
    totals = np.append(np.bincount(group, weights, len(distinct)), 0)
    return totals[Groups(distinct, np.arange(len(distinct))).first(wanted)]


def decay(ages: np.ndarray, half_life: float) -> np.ndarray:
    """Weights that halve with age, and are 0 where it is unknown."""
    return np.fmax(np.exp2(np.maximum(ages * np.float32(-1 / half_life), -60)), 0)

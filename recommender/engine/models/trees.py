"""LightGBM's trees, read from its text and evaluated with numpy.

A tree's leaves are the bits of one integer, from left to right. Each split that sends a row to the right clears the
bits of the leaves on its left, and the row ends in the first leaf that remains (the idea of QuickScorer). All the
splits on one feature make one table, so a feature costs a row one look-up, however many trees there are.
"""

import re
from dataclasses import dataclass

import numpy as np

DEFAULT_LEFT, KNOWS_NAN = 0b0010, 0b1000  # Bits of a split's decision_type. The others are for options that we lack.
MAX_LEAVES = 64
BLOCK = 512  # Rows at a time, so that their bits stay in the processor's cache.


@dataclass(frozen=True)
class Split:
    tree: int
    threshold: float
    nan_goes_left: bool
    left_leaves: int  # As bits.


class Trees:
    def __init__(self, text: str) -> None:
        self.text = text
        header, *trees = (
            dict(re.findall(r"^(\w+)=(.*)$", part, re.MULTILINE))
            for part in re.split(r"^Tree=\d+$", text.partition("end of trees")[0], flags=re.MULTILINE)
        )
        features, leaves = len(header["feature_names"].split()), max(int(tree["num_leaves"]) for tree in trees)
        assert leaves <= MAX_LEAVES
        self._bits = np.min_scalar_type(2**leaves - 1)
        self._values = np.zeros((len(trees), leaves))
        self._credits = np.zeros((len(trees), leaves, features), np.float32)
        splits: dict[int, list[Split]] = {}
        for number, tree in enumerate(trees):
            self._read(number, tree, splits)
        self._tables = {feature: self._table(its_splits) for feature, its_splits in splits.items()}

    def scores(self, table: np.ndarray) -> np.ndarray:
        """[rows], from [rows, features]: the sum of the leaves that each row ends in."""
        blocks = np.split(table, range(BLOCK * 16, len(table), BLOCK * 16))
        return np.concatenate([self._values.take(self._leaves(block)).sum(1) for block in blocks])

    def credits(self, table: np.ndarray) -> np.ndarray:
        """[rows, features]. Each split is credited with the change that it makes to a row's score."""
        return self._credits.reshape(self._values.size, -1)[self._leaves(table)].sum(1)

    def _leaves(self, table: np.ndarray) -> np.ndarray:
        """[rows, trees], as indices into the leaves of all trees."""
        trees, leaves = self._values.shape
        remaining = np.full((len(table), trees), np.iinfo(self._bits).max, self._bits)
        lookups = [(masks, ends.searchsorted(table[:, feature])) for feature, (ends, masks) in self._tables.items()]
        for start in range(0, len(table), BLOCK):
            block = remaining[start : start + BLOCK]
            for masks, intervals in lookups:
                block &= masks.take(intervals[start : start + BLOCK], 0)
        return np.bitwise_count(~remaining & (remaining - 1)) + np.arange(trees) * leaves

    def _table(self, splits: list[Split]) -> tuple[np.ndarray, np.ndarray]:
        """The upper ends of a feature's intervals, and [intervals and then NaN, trees] the leaves that remain."""
        ends = np.unique([*(split.threshold for split in splits), np.inf])
        masks = np.full((len(ends) + 1, len(self._values)), np.iinfo(self._bits).max, self._bits)
        for split in splits:
            to_the_right = slice(ends.searchsorted(split.threshold) + 1, -1 if split.nan_goes_left else None)
            masks[to_the_right, split.tree] &= ~self._bits.type(split.left_leaves)
        return ends, masks

    def _read(self, number: int, tree: dict[str, str], splits: dict[int, list[Split]]) -> None:
        features, kinds, lefts, rights = (
            [*map(int, tree[name].split())] for name in ("split_feature", "decision_type", "left_child", "right_child")
        )
        thresholds, inner, outer = (
            [*map(float, tree[name].split())] for name in ("threshold", "internal_value", "leaf_value")
        )

        def descend(node: int, first: int, credit: np.ndarray) -> int:
            """Number the leaves below a node from `first`, and return the next number. Leaf n is node ~n."""
            if node < 0:
                self._values[number, first], self._credits[number, first] = outer[~node], credit
                return first + 1
            assert not kinds[node] & ~(DEFAULT_LEFT | KNOWS_NAN)
            edges = [first]
            for child in (lefts[node], rights[node]):
                further = credit.copy()
                further[features[node]] += (outer[~child] if child < 0 else inner[child]) - inner[node]
                edges.append(descend(child, edges[-1], further))
            # A split that met no NaN in training takes it for 0.
            nan_goes_left = bool(kinds[node] & DEFAULT_LEFT) if kinds[node] & KNOWS_NAN else thresholds[node] >= 0
            split = Split(number, thresholds[node], nan_goes_left, 2 ** edges[1] - 2**first)
            splits.setdefault(features[node], []).append(split)
            return edges[2]

        descend(0 if features else ~0, 0, self._credits[number, 0].copy())

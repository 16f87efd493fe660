"""Merges the sources."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.arrays import top
from recommender.engine.retrieval.context import QueryContext
from recommender.engine.retrieval.sources import SOURCES


@dataclass(frozen=True)
class Candidates:
    sources: list[str]
    rows: np.ndarray
    scores: np.ndarray  # [rows, sources]; NaN where a source has no opinion.
    ranks: np.ndarray  # [rows, sources], from 0; NaN past the source's limit.

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, kept: np.ndarray) -> Self:
        return type(self)(self.sources, self.rows[kept], self.scores[kept], self.ranks[kept])


def gather(context: QueryContext, also: Iterable[np.ndarray] = ()) -> Candidates:
    """From the sources that the model was trained with, and `also` some rows.

    Ranks are among all that the person hasn't seen, so a filter changes which repos come, not their probability.
    """
    limits = context.retrieval.sources
    scored = [SOURCES[name].score(context) for name in limits]
    heads, offered = [], []
    for (rows, scores), limit in zip(scored, limits.values(), strict=True):
        heads.append(_best(rows, scores, context.unseen, limit))
        offered.append(heads[-1] if context.only is None else _best(rows, scores, context.allowed, 2 * limit))
    merged = np.unique(np.concatenate([*offered, *also]))
    place = np.full(len(context.unseen), -1, np.int32)  # Repos that aren't candidates land in a spare last column.
    place[merged] = np.arange(len(merged))
    all_scores, all_ranks = np.full((2, len(limits), len(merged) + 1), np.nan, np.float32)
    for source, ((rows, scores), head) in enumerate(zip(scored, heads, strict=True)):
        all_scores[source, place[rows]] = scores
        all_ranks[source, place[head]] = np.arange(len(head))
    return Candidates(list(limits), merged, all_scores[:, :-1].T, all_ranks[:, :-1].T)


def _best(rows: np.ndarray, scores: np.ndarray, allowed: np.ndarray, limit: int) -> np.ndarray:
    kept = allowed[rows]
    return rows[kept][top(scores[kept], limit)]

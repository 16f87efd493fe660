"""Merges the sources."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.arrays import Columns, top
from recommender.engine.seeker import Seeker
from recommender.engine.sources import SOURCES


@dataclass(frozen=True)
class Candidates(Columns):
    rows: np.ndarray
    scores: np.ndarray  # [rows, SOURCES]; NaN where a source has no opinion.
    ranks: np.ndarray  # [rows, SOURCES], from 0; NaN past the source's limit.


def gather(seeker: Seeker) -> Candidates:
    """Ranks are among all that the person hasn't seen, so a filter changes which repos come, not their probability."""
    scored = [source.score(seeker) for source in SOURCES.values()]
    heads, offered = [], []
    for (rows, scores), source in zip(scored, SOURCES.values(), strict=True):
        heads.append(_best(rows, scores, seeker.unseen, source.limit))
        offered.append(heads[-1] if seeker.only is None else _best(rows, scores, seeker.allowed, 2 * source.limit))
    merged = np.unique(np.concatenate(offered))
    place = np.full(len(seeker.unseen), -1, np.int32)  # Repos that aren't candidates land in a spare last column.
    place[merged] = np.arange(len(merged))
    table = np.full((2, len(SOURCES), len(merged) + 1), np.nan, np.float32)
    for source_index, ((rows, scores), head) in enumerate(zip(scored, heads, strict=True)):
        table[0, source_index, place[rows]] = scores
        table[1, source_index, place[head]] = np.arange(len(head))
    return Candidates(merged, table[0, :, :-1].T, table[1, :, :-1].T)


def _best(rows: np.ndarray, scores: np.ndarray, allowed: np.ndarray, limit: int) -> np.ndarray:
    kept = allowed[rows]
    return rows[kept][top(scores[kept], limit)]

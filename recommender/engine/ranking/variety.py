"""The last pass: no screen is filled by one owner, one fork family or near-duplicates."""

import numpy as np

from recommender.engine.retrieval.snapshot import Snapshot

SCREEN = 10
MOST_OF_ONE_OWNER = 4
MOST_ALIKE = 2
LOOK_AHEAD = 300
DUPLICATE = 0.92  # The cosine of two descriptions that say the same.


def spread(snapshot: Snapshot, rows: np.ndarray, limit: int) -> np.ndarray:
    """Places in `rows`, which are best first. A repo that would crowd a screen waits for a later one."""
    rows = rows[: limit + LOOK_AHEAD]
    owner, family = snapshot.repos.owner[rows], snapshot.family[rows]
    text = snapshot.text(rows) * (snapshot.repos.script[rows, None] > 0)
    waiting, crowding, added = np.ones(len(rows), bool), np.zeros((2, len(rows)), int), []
    chosen = np.empty(min(limit, len(rows)), int)
    for place in range(len(chosen)):
        free = waiting & (crowding[0] < MOST_OF_ONE_OWNER) & (crowding[1] < MOST_ALIKE)
        chosen[place] = pick = (free if free.any() else waiting).argmax()
        waiting[pick] = False
        added.append(np.array([owner == owner[pick], (family == family[pick]) | (text @ text[pick] > DUPLICATE)]))
        crowding += added[-1]
        if len(added) == SCREEN:
            crowding -= added.pop(0)
    return chosen

"""Lays unit vectors out on a page, so that neighbours stay close and groups stay apart."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

NEIGHBOURS = 10  # The pull of a neighbour falls by a factor of e with each ten places down the list.
APART = 0.25  # Added to the cosine distance between members of different groups.
STEPS, EARLY_STEPS, EXAGGERATION = 250, 80, 4
ASPECT = 1.5
CELLS_PER_POINT = 4


def project(vectors: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """[points, 2], from 0 to 1, no two in one place. The same input gives the same layout."""
    if len(vectors) < 2:
        return np.full((len(vectors), 2), 0.5)
    centres = np.array([vectors[groups == group].mean(axis=0) for group in groups])
    flat = _tsne(_affinities(vectors, groups), _principal(centres + 0.2 * vectors))
    return _spread(_principal(flat))


def _affinities(vectors: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """[points, points], adding up to 1. By rank, which suits dense and sparse interests alike."""
    distances = -vectors @ vectors.T + APART * (groups[:, None] != groups)
    np.fill_diagonal(distances, np.inf)
    ranks = distances.argsort(axis=1, kind="stable").argsort(axis=1)
    pull = np.exp(-np.minimum(ranks / min(NEIGHBOURS, len(vectors) / 8), 30))
    np.fill_diagonal(pull, 0)
    return ((pull + pull.T) / (2 * pull.sum())).astype(np.float32)


def _tsne(affinities: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Exact t-SNE, by gradient descent with momentum."""
    points, velocity = (start / (start.std() + 1e-9)).astype(np.float32), np.float32(0)
    for step in range(STEPS):
        across, down = (axis[:, None] - axis for axis in points.T)
        closeness = 1 / (1 + across**2 + down**2)
        np.fill_diagonal(closeness, 0)
        boost = EXAGGERATION if step < EARLY_STEPS else 1
        forces = (boost * affinities - closeness / closeness.sum()) * closeness
        gradient = forces.sum(axis=1, keepdims=True) * points - forces @ points
        velocity = 0.8 * velocity - len(points) / boost * gradient
        points = points + velocity
    return points


def _principal(points: np.ndarray) -> np.ndarray:
    """[points, 2]: along the two axes on which they vary most."""
    centred = points - points.mean(axis=0)
    return centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T


def _spread(points: np.ndarray) -> np.ndarray:
    """Gives each point a cell of its own in a honeycomb, as near to it as can be, so that each can be pointed at."""
    rows = max(12, round((CELLS_PER_POINT * len(points) / ASPECT) ** 0.5))
    columns = round(rows * ASPECT)
    row, column = np.divmod(np.arange(rows * columns), columns)
    cells = np.c_[(column + row % 2 / 2) / (columns - 0.5), row / (rows - 1)]
    scaled = (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-9)
    return cells[linear_sum_assignment(cdist(scaled * [ASPECT, 1], cells * [ASPECT, 1], "sqeuclidean"))[1]]

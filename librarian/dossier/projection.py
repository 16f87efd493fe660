"""Lays unit vectors out on a page, so that neighbours stay close and groups stay apart."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

NEIGHBOURS = 10  # The pull of a neighbour falls by a factor of e with each ten places down the list.
APART = 0.15  # Added to the cosine distance between members of different groups.
STEPS, EARLY_STEPS, EXAGGERATION = 150, 60, 3
SPOTS_PER_POINT, MIN_SPOTS = 3, 300
PLASTIC = 1.324717957  # Multiples of its inverse powers cover a square evenly, without rows or columns.
LABEL = (0.27, 0.08)  # Its width and height on a phone.
INSET = np.array([0.09, 0.05])  # Keeps a label inside the page.


def project(vectors: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Places from 0 to 1: [points, 2], no two alike, and [groups, 2] for their labels, in the order of their numbers.

    It takes two points or more. The same input gives the same layout.
    """
    numbers, groups = np.unique(groups, return_inverse=True)
    members = [groups == group for group in range(len(numbers))]
    centres = np.array([vectors[each].mean(axis=0) for each in members])
    flat = _principal(_tsne(_affinities(vectors, groups), _principal(centres[groups] + 0.2 * vectors)))
    flat = INSET + (1 - 2 * INSET) * (flat - flat.min(axis=0)) / (np.ptp(flat, axis=0) + 1e-9)
    labels = _unstacked(np.array([np.median(flat[each], axis=0) for each in members]))
    return _spread(flat, labels), labels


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


def _unstacked(labels: np.ndarray) -> np.ndarray:
    """Moves a label down until it is clear of those above it, even on a phone. They all stay on the page."""
    order = labels[:, 1].argsort(kind="stable")
    for place, label in enumerate(order):
        above = labels[order[:place]]
        beside = above[abs(above[:, 0] - labels[label, 0]) < LABEL[0]]
        labels[label, 1] = max(labels[label, 1], beside[:, 1].max(initial=-1) + LABEL[1])
    return labels / [1, max(1, labels[:, 1].max())]


def _spread(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Gives each point a spot of its own, as near to it as can be and clear of the labels, so it can be pointed at."""
    spots = np.arange(max(MIN_SPOTS, SPOTS_PER_POINT * len(points)))[:, None] / PLASTIC ** np.array([1, 2]) % 1
    clearing = [np.interp(len(points), [50, 300], [0.12, 0.065]), 0.052]  # A crowded map can spare less.
    spots = spots[(cdist(spots / clearing, labels / clearing) > 1).all(axis=1)]
    return spots[linear_sum_assignment(cdist(points, spots, "sqeuclidean"))[1]]

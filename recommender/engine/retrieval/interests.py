"""Groups a person's stars by subject."""

import numpy as np

from recommender.engine.arrays import unit

MAX_STARS = 3000  # The latest.
MAX_INTERESTS = 8
ROUNDS = 6
# Groups are one if their centres are this close. With few stars, centres are noisy and so look further apart.
SAME_SUBJECT = ((30, 300), (0.2, 0.55))
STRAYS, STRAY_SHARE = 7, 0.2  # A group with fewer stars than both of these joins the nearest.


def cluster(subjects: np.ndarray) -> np.ndarray:
    """[stars]: a label for each, from 0 for the largest group. Spherical k-means, whatever the order of the stars."""
    wanted = int(np.clip(np.ceil(len(subjects) ** 0.5), 1, MAX_INTERESTS))
    if len(subjects) < 2 or not subjects.any():
        return np.zeros(len(subjects), int)
    labels = _split(subjects, wanted)
    for _ in range(ROUNDS):
        labels = (subjects @ centres(subjects, labels).T).argmax(1)
    same, least = np.interp(len(subjects), *SAME_SUBJECT), min(STRAYS, STRAY_SHARE * len(subjects))
    while True:
        _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        closeness = (middle := centres(subjects, labels)) @ middle.T - 3 * np.eye(len(sizes))
        if closeness.max() >= same:
            labels[labels == closeness.max(1).argmax()] = closeness.argmax() % len(sizes)
        elif sizes.min() < least:
            labels[labels == sizes.argmin()] = closeness[sizes.argmin()].argmax()
        else:
            return np.argsort(np.argsort(-sizes, kind="stable"))[labels]


def centres(subjects: np.ndarray, labels: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """[groups, dimensions], of length 1."""
    members = (labels == np.arange(labels.max() + 1)[:, None]) * weights
    return unit(members.astype(np.float32) @ subjects)


def _split(subjects: np.ndarray, wanted: int) -> np.ndarray:
    """Halves the most scattered group along its widest axis, again and again."""
    labels = np.zeros(len(subjects), int)
    for new in range(1, wanted):
        scatter = np.bincount(labels, 1 - (subjects * centres(subjects, labels)[labels]).sum(1))
        members = np.flatnonzero(labels == scatter.argmax())
        offsets = subjects[members] - subjects[members].mean(0)
        axis = np.ones(subjects.shape[1], np.float32)
        for _ in range(ROUNDS):
            axis = unit(offsets @ axis @ offsets)
        labels[members[offsets @ axis > 0]] = new
    return labels

from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from librarian.dossier.projection import LABEL, project


def planted(sizes, noise, seed=0):
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    vectors = random.normal(size=(len(sizes), 64))[groups] + noise * random.normal(size=(len(groups), 64))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32), groups


def neighbours(points):
    return cdist(points, points).argsort(axis=1)[:, 1]


def test_groups_stay_apart_and_labels_lie_in_their_own():
    vectors, groups = planted([80, 60, 40, 40, 30, 20, 12, 12], noise=1.5)
    points, labels = project(vectors, groups)

    assert (groups[neighbours(points)] == groups).mean() > 0.9
    assert groups[cdist(labels, points).argmin(axis=1)].tolist() == list(range(8))
    assert np.array_equal(points, project(vectors, groups)[0])


def test_neighbours_stay_close_within_a_group():
    vectors, kinds = planted([30, 30, 30, 30], noise=0.7)
    points, _ = project(vectors, kinds // 2)

    assert (kinds[neighbours(points)] == kinds).mean() > 0.9


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(1, 12), min_size=1, max_size=8).filter(lambda sizes: sum(sizes) > 1), st.sampled_from([0, 5])
)
def test_even_equal_vectors_each_get_a_place_on_the_page_and_labels_never_cover_each_other(sizes, noise):
    points, labels = project(*planted(sizes, noise))

    assert len(np.unique(points, axis=0)) == sum(sizes)
    assert ((np.r_[points, labels] >= 0) & (np.r_[points, labels] <= 1)).all()
    assert all((abs(one - other) >= 0.6 * np.array(LABEL)).any() for one, other in combinations(labels, 2))

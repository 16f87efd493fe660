from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.arrays import Groups, decay, tally, top

keys = st.lists(st.integers(-3, 6), max_size=25).map(lambda values: np.array(values, np.int64))
quick = settings(derandomize=True, deadline=None, max_examples=60)


@quick
@given(keys, keys)
def test_a_tally_counts_as_a_counter_does(counted, wanted):
    assert tally(counted, wanted).tolist() == [Counter(counted)[key] for key in wanted]


@quick
@given(keys, keys, st.integers(1, 4))
def test_groups_give_each_keys_rows_by_priority(held, wanted, most):
    rows, which = Groups.of(held, np.arange(len(held))).members(wanted, most)
    for place, key in enumerate(wanted):
        assert rows[which == place].tolist() == np.flatnonzero(held == key)[::-1][:most].tolist()


@quick
@given(keys, st.integers(0, 30))
def test_top_is_the_head_of_a_stable_sort(scores, limit):
    assert top(scores, limit).tolist() == sorted(range(len(scores)), key=lambda place: -scores[place])[:limit]


def test_weights_halve_with_age_and_unknown_ages_weigh_nothing():
    assert decay(np.float32([0, 30, 60, np.nan]), 30).tolist() == [1, 0.5, 0.25, 0]

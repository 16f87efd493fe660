from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.candidates import gather
from recommender.engine.sources import SOURCES
from tests.fixtures import planted as p

IMPERSONAL = {"trending", "trending_week", "most_starred"}
NEED_DATES = {"trending", "trending_week", *(name for name in SOURCES if name.startswith(("people_by", "people_fol")))}


@pytest.mark.parametrize("name", SOURCES)
def test_every_source_scores_distinct_repos_and_the_personal_ones_find_the_interest(name):
    seeker = p.seeker_of(p.rehearsed(), 0)  # Who owns repos, too.
    rows, scores = SOURCES[name].score(seeker)
    assert 0 < len(rows) == len(set(rows)) == len(scores) and np.isfinite(scores).all()
    if name not in IMPERSONAL:
        assert np.mean(p.interest(rows[np.argsort(-scores)[:5]]) == 0) >= 0.8


def test_a_source_without_data_yields_nothing():
    seeker = p.seeker_of(p.rehearsed(dated=False, text=False), 1)
    silent = {name for name, source in SOURCES.items() if not len(source.score(seeker)[0])}
    assert silent == NEED_DATES | {"text_of_stars", "text_of_own_repos"}


def test_the_fork_tree_puts_a_parent_before_a_child():
    seeker = p.seeker_of(p.rehearsed(), 1)
    history = seeker.history

    def scores_from(row):
        alone = replace(history.only(slice(1)), stars=seeker.snapshot.repos[[row]])
        return dict(zip(*SOURCES["fork_tree"].score(replace(seeker, history=alone)), strict=True))

    assert scores_from(20)[12] > 3 > scores_from(12)[20] > 1


def test_a_filter_applies_before_the_cut_and_leaves_ranks_alone():
    seeker = p.seeker_of(p.rehearsed(), 1)
    only = p.interest(np.arange(p.REPOS)) == 5
    everything, filtered = gather(seeker), gather(replace(seeker, only=only))
    assert only[filtered.rows].all() and len(filtered) > only[everything.rows].sum()
    _, here, there = np.intersect1d(everything.rows, filtered.rows, return_indices=True)
    np.testing.assert_array_equal(everything.ranks[here, 1:], filtered.ranks[there, 1:])

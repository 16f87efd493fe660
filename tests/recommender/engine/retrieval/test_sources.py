from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.retrieval.candidates import gather
from recommender.engine.retrieval.sources import SOURCES
from tests.fixtures import planted as p

IMPERSONAL = {"github_trending", "trending", "trending_week", "most_starred"}
NEED_DATES = {"trending", "trending_week", *(name for name in SOURCES if name.startswith(("people_by", "people_fol")))}


@pytest.mark.parametrize("name", SOURCES)
def test_every_source_scores_distinct_repos_and_the_personal_ones_find_the_interest(name):
    context = p.context_of(p.backtested(public=True), 0)  # Who owns repos, too.
    rows, scores = SOURCES[name].score(context)
    assert 0 < len(rows) == len(set(rows)) == len(scores) and np.isfinite(scores).all()
    if name not in IMPERSONAL:
        assert np.mean(p.interest(rows[np.argsort(-scores)[:5]]) == 0) >= 0.8


def test_a_source_without_data_yields_nothing():
    context = p.context_of(p.backtested(dated=False, text=False), 1)
    silent = {name for name, source in SOURCES.items() if not len(source.score(context)[0])}
    assert silent == NEED_DATES | {"text_of_stars", "text_of_own_repos", "graph_step", "graph_walk", "github_trending"}


def test_the_fork_tree_puts_a_parent_before_a_child():
    context = p.context_of(p.backtested(), 1)
    history = context.history

    def scores_from(row):
        alone = replace(history.only(slice(1)), stars=context.snapshot.encode(np.array([row])))
        return dict(zip(*SOURCES["fork_tree"].score(replace(context, history=alone)), strict=True))

    assert scores_from(20)[12] > 3 > scores_from(12)[20] > 1


def test_a_filter_applies_before_the_cut_and_leaves_ranks_alone():
    context = p.context_of(p.backtested(), 1)
    only = p.interest(np.arange(p.REPOS)) == 5
    everything, filtered = gather(context), gather(replace(context, only=only))
    assert only[filtered.rows].all() and len(filtered) > only[everything.rows].sum()
    _, here, there = np.intersect1d(everything.rows, filtered.rows, return_indices=True)
    np.testing.assert_array_equal(everything.ranks[here, 1:], filtered.ranks[there, 1:])

"""With the public data, a shelf is about the person's subjects."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.arrays import unit
from recommender.engine.data.public import Listings
from recommender.engine.data.renames import heirs
from recommender.engine.data.trust import vetted
from recommender.engine.ranking import blend, neighbours
from recommender.engine.ranking.reasons import explain
from recommender.engine.ranking.rerank import RerankOptions, rank
from recommender.engine.retrieval.building import build_snapshot
from recommender.engine.retrieval.context import QueryContext, Retrieval
from recommender.engine.retrieval.history import SEED, STARRED, History
from recommender.engine.retrieval.interests import STRAYS, cluster
from recommender.engine.training.backtest import fit_without_stars
from tests.fixtures import planted as p

NAMED_ONLY = p.REPOS + np.arange(p.UNSTARRED)


def trained():
    backtest = p.backtested(public=True)
    return backtest.retrieval, backtest.ranker


@cache
def without_stars():
    corpus = p.with_public_data(p.planted())
    corpus = p.with_stars(corpus, corpus.stars[:0], people=corpus.people[:0])
    model = fit_without_stars(corpus, p.QUICK)
    snapshot = build_snapshot(vetted(corpus), model.towers, model.factors)
    return Retrieval(model.towers, model.factors, snapshot, model.sources), None


def picked(retrieval, rows, kind=STARRED):
    history = History.of_list(retrieval.snapshot, rows)
    return QueryContext(
        retrieval, replace(history, kind=np.full(len(rows), kind), seen=rows[: 0 if kind == SEED else None])
    )


def with_repos(retrieval, **columns):
    return replace(retrieval, snapshot=replace(retrieval.snapshot, repos=replace(retrieval.snapshot.repos, **columns)))


@pytest.mark.parametrize("model", [trained, without_stars])
def test_a_subject_that_nobody_here_stars_fills_its_specialists_first_page_and_its_neighbours(model):
    retrieval, ranker = model()
    context = picked(retrieval, p.NICHE[:10])
    ranking = rank(context, ranker, 24)
    assert np.isin(ranking.rows, p.NICHE[10:]).all()
    named = {pk for told in explain(context, ranker, ranking, list(range(24))) for each in told for pk in each.repo_ids}
    assert named <= {*context.history.stars.id}
    for find in (neighbours.similar, neighbours.same_purpose, neighbours.starred_together):
        assert np.isin(find(picked(retrieval, p.NICHE[:1]), 5), p.NICHE[1:]).tolist() == [True] * 5


def test_each_interest_gets_its_share_of_the_first_page():
    retrieval, ranker = trained()
    stars = np.r_[NAMED_ONLY[0::8][:18], NAMED_ONLY[1::8][:6]]
    picks = np.bincount(p.interest(rank(picked(retrieval, stars), ranker, 24).rows), minlength=2)
    assert picks[0] > picks[1] >= 6 and picks[:2].sum() == 24


def test_fashion_gets_as_much_room_as_the_persons_stars_give_it():
    retrieval, ranker = trained()
    specialist = picked(retrieval, NAMED_ONLY[::8])
    follower = picked(retrieval, retrieval.snapshot.listed_lately[:30])
    shares = [1 - rank(context, ranker, 24).by_subject.mean() for context in (specialist, follower)]
    assert shares[0] == 0 and shares[1] > 0.7
    assert rank(specialist, ranker, 24, RerankOptions(adventure=0)).by_subject.mean() < 0.5


def test_a_star_is_named_only_for_a_pick_on_its_own_subject():
    retrieval, ranker = trained()
    context = picked(retrieval, NAMED_ONLY[::8][:10])
    ranking = rank(context, ranker, 200, RerankOptions(adventure=0))
    told = explain(context, ranker, ranking, list(range(200)))
    named = np.array([any(each.lead == "Because you starred" for each in reasons) for reasons in told])
    on_subject = p.interest(ranking.rows) == 0
    assert not on_subject.all() and named[on_subject].mean() > 0.8 and not named[~on_subject].any()


def test_the_repos_that_stand_for_an_interest_may_be_offered_and_are_never_called_liked():
    retrieval, ranker = trained()
    context = picked(retrieval, NAMED_ONLY[::8][:6], SEED)
    ranking = rank(context, ranker, 50)
    leads = {each.lead for told in explain(context, ranker, ranking, list(range(50))) for each in told if each.repo_ids}
    assert np.isin(ranking.rows, NAMED_ONLY[::8][:6]).any() and "Similar to" in leads
    assert not any("you" in lead for lead in leads)


@pytest.mark.parametrize("fate", ["successor", "retired", "pushed"])
def test_a_predecessor_stays_off_and_a_dead_repo_sinks(fate):
    retrieval, ranker = trained()
    repos, stars = retrieval.snapshot.repos, p.NICHE[:10]
    pick = rank(picked(retrieval, stars), ranker, 1).rows[0]
    column = getattr(repos, fate).copy()
    column[pick] = {"successor": repos.full_name[stars[0]], "retired": True, "pushed": p.FIRST_DAY - 3000}[fate]
    rows = rank(picked(with_repos(retrieval, **{fate: column}), stars), ranker, 500).rows
    assert pick not in rows[: None if fate == "successor" else 10]


def test_nothing_before_its_day_knows_the_graph_and_no_day_knows_later_lists_or_details():
    corpus = p.with_public_data(p.planted(), graph_day=p.FIRST_DAY + 60)
    earlier, later = corpus.before(p.FIRST_DAY + 59), corpus.before(p.FIRST_DAY + 60)
    assert not earlier.graph and (earlier.repos.node < 0).all() and not earlier.repos.showable[p.NICHE].any()
    assert later.graph and later.repos.showable[p.NICHE].all() and later.listings.day.max() < later.now
    starred_later = (corpus.repos.node >= 0) & (later.star_counts == 0) & (corpus.star_counts > 0)
    assert starred_later.any() and not (later.repos.text | later.repos.language)[starred_later].any()


def test_a_namesake_of_a_repo_that_is_famous_only_in_the_graph_is_not_promoted():
    corpus, famous = p.with_public_data(p.planted()), p.NICHE[0]
    copy = p.copies_of(corpus.repos[[famous]], 10**7, owner=np.array([7]), node=np.array([-1]))
    degree = corpus.graph.degree.copy()
    degree[famous] = 200
    doubtful = [
        vetted(replace(corpus, repos=corpus.repos + copy, graph=replace(corpus.graph, degree=each))).repos.doubtful[-1]
        for each in (corpus.graph.degree, degree)
    ]
    assert doubtful == [False, True]


def test_a_place_in_githubs_lists_clears_a_namesake():
    corpus = p.with_public_data(p.planted())
    copy = replace(
        corpus.repos,
        name=np.r_[corpus.repos.name[:-1], corpus.repos.name[corpus.star_counts.argmax()]],
        node=np.full(len(corpus.repos), -1),
    )
    listed = Listings(np.int32([len(copy) - 1]), np.float32([p.FIRST_DAY]), np.ones(1), np.ones(1, bool))
    doubtful = [vetted(replace(corpus, repos=copy, listings=each)).repos.doubtful[-1] for each in (listed[:0], listed)]
    assert doubtful == [True, False]


def test_a_repo_that_changed_owner_takes_its_old_names_place_and_a_namesake_does_not():
    corpus = p.with_public_data(p.planted())
    stars = corpus.stars[
        (corpus.star_counts == 1)[corpus.stars.repo] & (corpus.stars.repo >= 200) & (corpus.stars.repo < 1400)
    ]
    (moved, namesake), (old, other) = stars.repo[[0, -1]], p.NICHE[:2]
    name = corpus.repos.name.copy()
    name[[old, other]] = name[[moved, namesake]]
    companion = np.setdiff1d(corpus.stars_of(stars.person[0]).repo, moved)[0]
    edges = np.array([old, other]), np.array([companion, p.NICHE[2]])
    heir = heirs(replace(corpus, repos=replace(corpus.repos, name=name)), *edges, np.inf)
    assert heir[[old, other]].tolist() == [moved, other]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(STRAYS, 40), min_size=1, max_size=4), st.integers(0, 99))
def test_stars_are_grouped_by_subject_in_any_order(sizes, seed):
    rng, subject = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    rng.shuffle(subject)
    labels = cluster(unit(np.eye(64, dtype=np.float32)[subject] + rng.normal(0, 0.05, (len(subject), 64))))
    assert len({*zip(labels, subject, strict=True)}) == len({*labels}) == len(sizes)
    assert np.bincount(labels).tolist() == sorted(sizes, reverse=True)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.floats(0.05, 1), min_size=1, max_size=5), st.integers(1, 50))
def test_lists_take_turns_in_proportion_and_keep_their_order(weights, page):
    shares = np.array(weights) / sum(weights)
    items, origin = blend.interleave([np.arange(100) + 100 * n for n in range(len(shares))], shares)
    assert np.abs(np.bincount(origin[:page], minlength=len(shares)) - shares * page).max() < 1.5
    assert all((np.diff(items[origin == n]) == 1).all() for n in range(len(shares)))

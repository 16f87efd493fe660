from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.data.trust import vetted
from recommender.engine.ranking import variety
from recommender.engine.ranking.reasons import explain
from recommender.engine.ranking.rerank import RerankOptions, rank
from recommender.engine.retrieval.building import build_snapshot
from recommender.engine.retrieval.context import QueryContext
from recommender.engine.retrieval.history import History
from tests.fixtures import planted as p

EVERY_KIND = pytest.mark.parametrize(("dated", "text"), [(True, True), (False, False)])


@EVERY_KIND
def test_a_shelf_is_the_persons_interest_without_what_they_starred_or_own(dated, text):
    backtest = p.backtested(dated, text)
    for person in range(p.INTERESTS):
        context = p.context_of(backtest, person)
        rows = rank(context, backtest.ranker, 500).rows
        assert np.mean(p.interest(rows[:20]) == person) > 0.9
        assert not {*rows} & {*backtest.test.past.stars_of(person).repo}
        assert context.history.login not in context.snapshot.repos.owner[rows]


@EVERY_KIND
@pytest.mark.parametrize("with_ranker", [True, False])
def test_somebody_with_no_stars_gets_a_shelf_with_reasons(dated, text, with_ranker):
    backtest = p.backtested(dated, text)
    context, ranker = p.context_of(backtest, 1), backtest.ranker if with_ranker else None
    context = replace(context, history=context.history.only(slice(0)))
    reasons = explain(context, ranker, rank(context, ranker, 10), list(range(10)))
    assert len(reasons) == 10 and not any(because.repo_ids for told in reasons for because in told)


def test_a_longer_shelf_begins_with_the_shorter_one():
    backtest = p.backtested()
    short, long = (rank(p.context_of(backtest, 2), backtest.ranker, limit).rows for limit in (10, 200))
    assert short.tolist() == long[:10].tolist()


def test_adventure_trades_popularity_away():
    backtest = p.backtested()
    context = p.context_of(backtest, 2)
    log_popularity = [
        context.snapshot.log_popularity[rank(context, backtest.ranker, 20, RerankOptions(level)).rows].mean()
        for level in (0, 0.5, 1)
    ]
    assert log_popularity[0] > log_popularity[1] > log_popularity[2]


def test_liking_a_repo_raises_its_kind_and_disliking_lowers_it():
    backtest = p.backtested()
    context = p.context_of(backtest, 2)
    other = context.snapshot.encode(np.array([5, 13, 21]))

    def mean_place(wishes):
        return np.flatnonzero(p.interest(rank(context, backtest.ranker, 2000, wishes).rows) == 5).mean()

    assert (
        mean_place(RerankOptions(liked=other))
        < mean_place(RerankOptions())
        < mean_place(RerankOptions(dismissed=other))
    )


@EVERY_KIND
def test_reasons_name_only_the_visitors_repos_and_the_facts_bear_them_out(dated, text):
    backtest = p.backtested(dated, text)
    context = p.context_of(backtest, 0)
    snapshot, ranking = context.snapshot, rank(context, backtest.ranker, 60)
    named = 0
    for row, told in zip(ranking.rows, explain(context, backtest.ranker, ranking, list(range(60))), strict=True):
        assert told
        for because in told:
            rows = snapshot.by_id.first(np.array(because.repo_ids))
            named += len(rows)
            assert {*because.repo_ids} <= {*context.history.stars.id, *context.history.own.id}
            if because.kind == "owner":
                assert (snapshot.repos.owner[rows] == snapshot.repos.owner[row]).all()
            if because.kind == "together":
                assert all({*snapshot.starrers[[each]].indices} & {*snapshot.starrers[[row]].indices} for each in rows)
            if "this month" in because.lead:
                assert dated and snapshot.fact("last_star_age")[row] <= 31
    assert named > 20


def test_the_contributions_behind_reasons_add_up_to_the_score():
    backtest = p.backtested()
    ranking = rank(p.context_of(backtest, 3), backtest.ranker, 10)
    gains = sum(backtest.ranker.contributions(ranking.features[ranking.chosen]).values())
    assert np.ptp(ranking.log_odds[ranking.chosen] - gains) < 1e-5


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.sampled_from(["owner", "family", "text"]), st.integers(5, 40))
def test_one_owner_one_family_or_near_duplicates_never_fill_a_screen(kind, crowd):
    snapshot = p.backtested().retrieval.snapshot
    owner, family, text = np.arange(p.REPOS), np.arange(p.REPOS), snapshot.repos.text.copy()
    shared = {"owner": owner, "family": family, "text": text}[kind]
    shared[:crowd] = shared[0]
    snapshot = replace(snapshot, family=family, repos=replace(snapshot.repos, owner=owner, text=text))
    chosen = variety.spread(snapshot, np.arange(300), 100)
    screens = np.lib.stride_tricks.sliding_window_view(chosen < crowd, variety.SCREEN).sum(1)
    assert screens.max() == (variety.MOST_OF_ONE_OWNER if kind == "owner" else variety.MOST_ALIKE)
    assert chosen[0] == 0 and len(set(chosen)) == 100


@pytest.mark.parametrize(("dated", "exact"), [(True, True), (True, False), (False, False)])
def test_an_account_that_copies_somebody_and_stars_hundreds_of_junk_repos_gets_none_shown(dated, exact):
    backtest = p.backtested(dated, dated)
    corpus, model = backtest.test.past, backtest.retrieval
    mine = corpus.stars_of(1).repo
    junk = p.copies_of(corpus.repos[np.resize(mine, 300)], 10**6, owner=np.arange(300))
    day, junk_rows = corpus.now - 1, np.arange(p.REPOS, p.REPOS + 300)
    flood = p.stars_by(p.PEOPLE, np.r_[mine, junk_rows], day, exact)
    people = corpus.people + replace(corpus.people[:1], id=np.int32([9999]), login=np.int64([1]))
    corpus = p.with_stars(corpus, corpus.stars + flood, repos=corpus.repos + junk, people=people)
    snapshot = build_snapshot(vetted(corpus), model.towers, model.factors)
    context = QueryContext(replace(model, snapshot=snapshot), History.in_corpus(corpus, snapshot, 1))
    rows = rank(context, backtest.ranker, 500, RerankOptions(adventure=1)).rows
    assert len(rows) > 100 and not np.isin(rows, junk_rows).any()

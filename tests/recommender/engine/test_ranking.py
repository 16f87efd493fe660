from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine import files, variety
from recommender.engine.building import build_snapshot
from recommender.engine.history import History
from recommender.engine.ranking import Wishes, rank
from recommender.engine.reasons import explain
from recommender.engine.seeker import Seeker, Upstream
from recommender.engine.training import Model
from recommender.engine.trust import vetted
from tests.fixtures import planted as p

EVERY_KIND = pytest.mark.parametrize(("dated", "text"), [(True, True), (False, False)])


@EVERY_KIND
def test_a_shelf_is_the_persons_interest_without_what_they_starred_or_own(dated, text):
    rehearsal = p.rehearsed(dated, text)
    for person in range(p.INTERESTS):
        seeker = p.seeker_of(rehearsal, person)
        rows = rank(seeker, rehearsal.ranker, 500).rows
        assert np.mean(p.interest(rows[:20]) == person) > 0.9
        assert not {*rows} & {*rehearsal.test.past.stars_of(person).repo}
        assert seeker.history.login not in seeker.snapshot.repos.owner[rows]


@EVERY_KIND
@pytest.mark.parametrize("with_ranker", [True, False])
def test_somebody_with_no_stars_gets_a_shelf_with_reasons(dated, text, with_ranker):
    rehearsal = p.rehearsed(dated, text)
    seeker, ranker = p.seeker_of(rehearsal, 1), rehearsal.ranker if with_ranker else None
    seeker = replace(seeker, history=seeker.history.only(slice(0)))
    reasons = explain(seeker, ranker, rank(seeker, ranker, 10), list(range(10)), Wishes())
    assert len(reasons) == 10 and not any(because.repo_ids for told in reasons for because in told)


def test_a_longer_shelf_begins_with_the_shorter_one():
    rehearsal = p.rehearsed()
    short, long = (rank(p.seeker_of(rehearsal, 2), rehearsal.ranker, limit).rows for limit in (10, 200))
    assert short.tolist() == long[:10].tolist()


def test_adventure_trades_popularity_away():
    rehearsal = p.rehearsed()
    seeker = p.seeker_of(rehearsal, 2)
    heat = [
        seeker.snapshot.heat[rank(seeker, rehearsal.ranker, 20, Wishes(level)).rows].mean() for level in (0, 0.5, 1)
    ]
    assert heat[0] > heat[1] > heat[2]


def test_liking_a_repo_raises_its_kind_and_disliking_lowers_it():
    rehearsal = p.rehearsed()
    seeker = p.seeker_of(rehearsal, 2)
    other = seeker.snapshot.repos[[5, 13, 21]]

    def mean_place(wishes):
        return np.flatnonzero(p.interest(rank(seeker, rehearsal.ranker, 2000, wishes).rows) == 5).mean()

    assert mean_place(Wishes(liked=other)) < mean_place(Wishes()) < mean_place(Wishes(disliked=other))


@EVERY_KIND
def test_reasons_name_only_the_visitors_repos_and_the_facts_bear_them_out(dated, text):
    rehearsal = p.rehearsed(dated, text)
    seeker = p.seeker_of(rehearsal, 0)
    snapshot, ranking = seeker.snapshot, rank(seeker, rehearsal.ranker, 60)
    named = 0
    for row, told in zip(
        ranking.rows, explain(seeker, rehearsal.ranker, ranking, list(range(60)), Wishes()), strict=True
    ):
        assert told
        for because in told:
            rows = snapshot.by_id.first(np.array(because.repo_ids))
            named += len(rows)
            assert {*because.repo_ids} <= {*seeker.history.stars.id, *seeker.history.own.id}
            if because.kind == "owner":
                assert (snapshot.repos.owner[rows] == snapshot.repos.owner[row]).all()
            if because.kind == "together":
                assert all({*snapshot.starrers[[each]].indices} & {*snapshot.starrers[[row]].indices} for each in rows)
            if "this month" in because.lead:
                assert dated and snapshot.fact("last_star_age")[row] <= 31
    assert named > 20


def test_the_contributions_behind_reasons_add_up_to_the_score():
    rehearsal = p.rehearsed()
    ranking = rank(p.seeker_of(rehearsal, 3), rehearsal.ranker, 10)
    gains = sum(rehearsal.ranker.contributions(ranking.features[ranking.chosen]).values())
    assert np.ptp(ranking.log_odds[ranking.chosen] - gains) < 1e-5


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.sampled_from(["owner", "family", "text"]), st.integers(5, 40))
def test_one_owner_one_family_or_near_duplicates_never_fill_a_screen(kind, crowd):
    snapshot = p.rehearsed().upstream.snapshot
    owner, family, content = np.arange(p.REPOS), np.arange(p.REPOS), snapshot.repos.content.copy()
    shared = {"owner": owner, "family": family, "text": content}[kind]
    shared[:crowd] = shared[0]
    snapshot = replace(snapshot, family=family, repos=replace(snapshot.repos, owner=owner, content=content))
    chosen = variety.spread(snapshot, np.arange(300), 100)
    screens = np.lib.stride_tricks.sliding_window_view(chosen < crowd, variety.SCREEN).sum(1)
    assert screens.max() == (variety.MOST_OF_ONE_OWNER if kind == "owner" else variety.MOST_ALIKE)
    assert chosen[0] == 0 and len(set(chosen)) == 100


@pytest.mark.parametrize(("dated", "exact"), [(True, True), (True, False), (False, False)])
def test_an_account_that_copies_somebody_and_stars_hundreds_of_junk_repos_gets_none_shown(dated, exact):
    rehearsal = p.rehearsed(dated, dated)
    corpus, model = rehearsal.test.past, rehearsal.upstream
    mine = corpus.stars_of(1).repo
    junk = replace(
        corpus.repos[np.resize(mine, 300)], id=np.arange(10**6, 10**6 + 300, dtype=np.int32), owner=np.arange(300)
    )
    day, junk_rows = corpus.now - 1, np.arange(p.REPOS, p.REPOS + 300)
    flood = p.stars_by(p.PEOPLE, np.r_[mine, junk_rows], day, exact)
    people = corpus.people + replace(corpus.people[:1], id=np.int32([9999]), login=np.int64([1]))
    corpus = p.with_stars(corpus, corpus.stars + flood, repos=corpus.repos + junk, people=people)
    snapshot = build_snapshot(vetted(corpus), model.towers, model.factors)
    seeker = Seeker(Upstream(model.towers, model.factors, snapshot), History.in_corpus(corpus, snapshot, 1))
    rows = rank(seeker, rehearsal.ranker, 500, Wishes(adventure=1)).rows
    assert len(rows) > 100 and not np.isin(rows, junk_rows).any()


@EVERY_KIND
def test_a_saved_model_and_snapshot_give_the_same_shelf(dated, text, tmp_path):
    rehearsal = p.rehearsed(dated, text)
    upstream, seeker = rehearsal.upstream, p.seeker_of(rehearsal, 4)
    files.save_model(Model(upstream.towers, upstream.factors, rehearsal.ranker), tmp_path / "model")
    files.save_snapshot(upstream.snapshot, tmp_path / "snapshot")
    model = files.load_model(tmp_path / "model")
    loaded = replace(seeker, upstream=Upstream(model.towers, model.factors, files.load_snapshot(tmp_path / "snapshot")))
    before, after = rank(seeker, rehearsal.ranker, 50), rank(loaded, model.ranker, 50)
    assert (after.rows.tolist(), after.probabilities) == (before.rows.tolist(), pytest.approx(before.probabilities))

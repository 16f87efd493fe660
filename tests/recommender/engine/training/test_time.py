"""Nothing from the future reaches a feature."""

from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.data import splits
from recommender.engine.data.corpus import Fingerprints
from recommender.engine.data.trust import vetted
from recommender.engine.models.factors import Factors
from recommender.engine.ranking import features
from recommender.engine.retrieval.building import build_snapshot
from recommender.engine.retrieval.candidates import gather
from recommender.engine.training import backtest as backtesting
from tests.fixtures import planted as p

END = p.FIRST_DAY + p.DAYS


def pairs(stars):
    return set(zip(stars.person.tolist(), stars.repo.tolist(), strict=True))


def test_now_is_the_end_of_the_last_day_on_which_enough_people_were_active():
    assert p.planted().now == END
    assert np.isnan(p.planted(dated=False).now)


def test_one_visitors_later_stars_move_neither_now_nor_any_trend():
    corpus = p.planted()
    unstarred = np.flatnonzero(corpus.star_counts == 0)[:50]
    later = p.with_stars(corpus, corpus.stars + p.stars_by(3, unstarred, END + 270))
    assert (later.now, pairs(later.stars)) == (corpus.now, pairs(corpus.stars))
    assert not later.repos.showable[unstarred].any()


def test_an_earlier_day_knows_only_the_counts_and_fingerprints_seen_by_then():
    days, repo = np.float32([END - 50, END - 10]), np.int32([4, 4])
    counts = p.counts_of(repo, days, [10, 9000])
    fingerprints = Fingerprints(repo[1:], days[1:], np.int64([5]), np.int32([99]))
    corpus = replace(p.planted(), counts=counts, fingerprints=fingerprints)
    seen = [each.known_repos()[4] for each in (corpus.before(END - 60), corpus.before(END - 30), corpus)]
    np.testing.assert_equal([(each.github_stars, each.labels) for each in seen], [(np.nan, 0), (10, 0), (9000, 5)])
    assert [each.text == 99 for each in seen] == [False, False, True]


def test_changing_what_came_after_the_cut_changes_no_feature_and_no_ranker():
    corpus, before = p.planted(), p.backtested()
    stars, rng = corpus.stars, np.random.default_rng(1)
    future = stars.day >= before.test.start
    rewritten = replace(
        stars, repo=np.where(future, rng.integers(p.REPOS, size=len(stars)), stars.repo).astype(np.int32)
    )
    counts = p.counts_of(np.arange(500), END - 5)
    after = p.backtest_of(p.with_stars(corpus, rewritten, counts=counts))
    assert pairs(after.test.hidden) != pairs(before.test.hidden)
    assert after.ranker.to_text() == before.ranker.to_text()
    for person in range(0, p.PEOPLE, 10):
        contexts = [p.context_of(each, person) for each in (before, after)]
        np.testing.assert_array_equal(*(features.compute(context, gather(context)).values for context in contexts))


@pytest.mark.parametrize("dated", [True, False])
def test_no_upstream_fit_has_seen_a_star_that_the_ranker_learns_from(dated, monkeypatch):
    seen, checked = set(), []

    def watching(function):
        return lambda corpus, *args: seen.update(pairs(corpus.stars)) or function(corpus, *args)

    def checking(retrieval, split, *args, examples=backtesting._examples):
        checked.append(len(split.hidden))
        assert seen and not seen & pairs(split.hidden)
        return examples(retrieval, split, *args)

    monkeypatch.setattr(backtesting, "fit_towers", watching(backtesting.fit_towers))
    monkeypatch.setattr(backtesting, "build_snapshot", watching(backtesting.build_snapshot))
    monkeypatch.setattr(Factors, "fit", watching(Factors.fit))
    monkeypatch.setattr(backtesting, "_examples", checking)
    p.backtest_of(p.planted(dated), replace(p.QUICK, histories=20))
    assert len(checked) > 1 and all(checked)


def test_a_corpus_without_dates_holds_stars_out_at_random_by_itself():
    learned, reported = splits.usual_plan(p.planted(dated=False), 100, seed=0).splits
    assert reported.name == "random hold-out"
    assert len(learned.hidden) + len(reported.hidden) == 100 * p.STARS_EACH // 10
    assert not set(learned.hidden.person) & set(reported.hidden.person)


def test_the_percentile_split_reports_on_the_last_fifth_and_learns_only_before_it():
    corpus = p.planted()
    *earlier, last = splits.percentile_plan(corpus, 300).splits
    assert len(last.hidden) / len(corpus.stars) == pytest.approx(0.2, abs=0.02)
    assert max(split.end for split in earlier) <= last.start
    assert splits.percentile_plan(p.planted(dated=False), 300) is None


def test_repos_that_only_the_future_knows_change_no_feature():
    backtest = p.backtested()
    past, model = backtest.test.past, backtest.retrieval
    unborn = p.copies_of(past.repos[:400], 10**6, showable=np.zeros(400, bool))
    snapshot = build_snapshot(vetted(replace(past, repos=past.repos + unborn)), model.towers, model.factors)
    context = p.context_of(backtest, 1)
    contexts = context, replace(context, retrieval=replace(model, snapshot=snapshot))
    before, after = (features.compute(each, gather(each)) for each in contexts)
    scores = [name for name in before.names if not name.endswith("_rank")]  # Equal scores may swap ranks.
    np.testing.assert_allclose(before.table(scores), after.table(scores), atol=1e-4)


def test_a_handful_of_people_who_seldom_star_on_the_same_day_lose_no_stars():
    corpus = p.planted()
    few = corpus.stars[corpus.stars.person < 3]
    assert len(p.with_stars(corpus, few).stars) == len(few)


def test_stars_that_all_share_one_day_have_no_percentile_split():
    corpus = p.planted()
    assert (
        splits.percentile_plan(p.with_stars(corpus, replace(corpus.stars, day=corpus.stars.day * 0 + END)), 9) is None
    )


def test_a_star_long_after_the_corpus_ends_does_not_change_who_starred_first():
    context = p.context_of(p.backtested(), 1)
    history = context.history
    later = replace(history, days=np.r_[history.days[:-1], END + 60].astype(np.float32))
    earlier = context.co_starrers.indptr[-2]
    np.testing.assert_allclose(replace(context, history=later).leads[:earlier], context.leads[:earlier])

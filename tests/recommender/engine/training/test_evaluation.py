import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import expit

from recommender.engine.models.calibration import cross_fitted
from recommender.engine.retrieval.sources import SOURCES
from recommender.engine.training import evaluation
from recommender.engine.training.metrics import Targets, figures, interval
from recommender.engine.training.specialists import Topics
from recommender.versions import scorecard
from tests.fixtures import planted as p


@cache
def report():
    return evaluation.measure(p.backtested(), evaluation.shuffled_controls(p.backtested(), p.QUICK))


def test_figures_match_a_case_worked_by_hand():
    lists = np.array([np.arange(100), np.arange(100, 200)])
    # The first person's stars come 1st, 20th and nowhere, the last of them unreachable; the second's comes 60th.
    targets = Targets(
        np.array([0, 0, 0, 1]),
        np.array([0, 19, 399, 159]),
        np.array([True, True, False, True]),
        np.array([False, True, True, False]),
    )
    found = figures(lists, targets, np.r_[np.ones(399), 0])
    values = {name: found[name][0] for name in ("recall@10", "recall@50", "recall@100", "of_all@100", "mrr", "ndcg")}
    ndcg = ((1 + 1 / np.log2(21)) / (1 + 1 / np.log2(3)) + 1 / np.log2(61)) / 2
    assert list(values.values()) == pytest.approx([1 / 3, 2 / 3, 1, 3 / 4, (1 + 1 / 20 + 1 / 60) / 3, ndcg])
    assert found["off_trend_of_all@100"][0] == 1 / 2
    assert (found["coverage"], found["variety@10"]) == (200 / 399, 1)


def test_specialists_get_their_subject_from_the_shelf_and_not_from_githubs_lists():
    backtest = p.backtested(public=True)
    ids = backtest.retrieval.snapshot.repos.id
    found = evaluation.measure(backtest, topics=Topics([ids[p.NICHE]], ids))
    assert (found["on_subject"]["shelf"], found["on_subject"]["github_trending"]) == (1, 0)
    assert found["methods"]["github_trending"]["recall@100"][0] > 0


def test_an_interval_resamples_people_not_stars():
    value, low, high = interval(np.r_[1000, np.zeros(9)], np.r_[1000, np.full(9, 100)])
    assert (value, low) == (1000 / 1900, 0) and high > 0.7


def test_the_shelf_beats_trending_and_the_shuffled_controls_do_not_beat_the_real_thing():
    recall = {name: row["recall@10"][0] for name, row in report()["methods"].items()}
    assert report()["ratio"][1] > 1
    assert recall["shelf"] > 2 * recall["shuffled_ranker"]
    assert recall["towers"] > 2 * recall["shuffled_towers"]


def test_probabilities_are_calibrated_on_held_out_stars():
    predicted, observed, _ = np.array(evaluation.measure(p.backtested(dated=False, text=False))["calibration"]).T
    assert predicted.mean() == pytest.approx(observed.mean(), rel=0.2)
    assert predicted[-1] == pytest.approx(observed[-1], rel=0.3)


def test_probabilities_stay_near_a_later_month_of_a_corpus_that_is_still_growing():
    predicted, observed, _ = np.array(report()["calibration"]).T
    assert predicted.mean() == pytest.approx(observed.mean(), rel=0.35)
    assert predicted[-1] == pytest.approx(observed[-1], rel=0.3)


def test_a_correction_takes_overconfidence_out_of_the_best_picks():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-4, 1, 40_000)
    starred = rng.random(len(log_odds)) < expit(0.7 * log_odds - 1.3)
    best = log_odds > -2.7
    assert expit(log_odds[best]).mean() > 1.4 * starred[best].mean()
    corrected = cross_fitted(log_odds, starred, np.arange(len(starred)) // 100)
    assert corrected[best].mean() == pytest.approx(starred[best].mean(), rel=0.1)


def test_people_who_starred_nothing_count_towards_calibration():
    backtest = p.backtested()
    hidden = backtest.test.hidden
    halved = replace(backtest, test=replace(backtest.test, hidden=hidden[hidden.person % 2 == 0]))
    assert sum(picks for *_, picks in evaluation.measure(halved)["calibration"]) == 100 * p.PEOPLE


def test_a_sources_recall_is_the_share_of_the_hidden_stars_that_it_offered():
    backtest, offers = p.backtested(), []
    for person, repo in zip(backtest.test.hidden.person, backtest.test.hidden.repo, strict=True):
        if backtest.retrieval.snapshot.count[repo]:
            offers.append({name for name, rows in offered_to(person).items() if repo in rows})
    for name, recall in report()["sources"].items():
        assert recall["absolute"] == pytest.approx(np.mean([name in each for each in offers]))
        assert recall["incremental"] == pytest.approx(np.mean([each == {name} for each in offers]))
    assert report()["candidate_recall"] == pytest.approx(np.mean([bool(each) for each in offers]))


@cache
def offered_to(person):
    context, offered = p.context_of(p.backtested(), person), {}
    for name, source in SOURCES.items():
        scored = [each for each in zip(*source.score(context), strict=True) if context.unseen[each[0]]]
        offered[name] = {row for row, _ in sorted(scored, key=lambda each: -each[1])[: source.limit]}
    return offered


def test_the_report_is_plain_json_and_prints_every_table():
    text = scorecard.full(json.loads(json.dumps(report(), allow_nan=False)))
    assert all(word in text for word in ("shuffled_ranker", "novelty", "Calibration", "length of the", "fork_tree"))

"""Measures a backtest on the stars that it has yet to see, beside baselines and controls."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from recommender.engine.arrays import top
from recommender.engine.data.trust import vetted
from recommender.engine.models.calibration import Correction, cross_fitted
from recommender.engine.models.ranker import Ranker
from recommender.engine.ranking.rerank import Ranking, rank
from recommender.engine.retrieval.building import build_snapshot
from recommender.engine.retrieval.context import QueryContext
from recommender.engine.retrieval.history import History
from recommender.engine.training.backtest import Backtest, Config
from recommender.engine.training.baselines import Method, baselines, towers_alone
from recommender.engine.training.metrics import DEPTH, Targets, calibration, figures, interval, share
from recommender.engine.training.report import Report
from recommender.engine.training.specialists import Topics, on_subject
from recommender.engine.training.tower_training import fit_towers

MAX_PEOPLE = 1200
FASHIONABLE = 500  # A repo this high in the corpus's trends needs no personalising to be found.
HISTORY_LENGTHS = (1, 10, 100, 1000)
POPULARITIES = (1, 2, 5, 20, 100)


def measure(
    backtest: Backtest, controls: dict[str, Method] | None = None, topics: Topics | None = None
) -> Report | None:
    """None if the split hides no stars."""
    test, snapshot = backtest.test, backtest.retrieval.snapshot
    people = np.sort(np.random.default_rng(0).permutation(test.active)[:MAX_PEOPLE])
    if not len(people):
        return None
    hidden = test.hidden[np.isin(test.hidden.person, people)]
    fashionable = np.concatenate([top(snapshot.trending(days), FASHIONABLE) for days in (7, 30)])
    off_trend = ~np.isin(hidden.repo, fashionable[snapshot.trending(30)[fashionable] > 0])
    targets = Targets(np.searchsorted(people, hidden.person), hidden.repo, snapshot.count[hidden.repo] > 0, off_trend)
    methods = baselines(snapshot) | (controls or {})
    lists = {name: np.full((len(people), DEPTH), -1) for name in ("shelf", *methods)}
    sources = backtest.retrieval.sources
    offered, found = np.zeros(len(sources)), np.zeros((len(hidden), len(sources)), bool)
    picks = []
    for place, person in enumerate(people):
        context = QueryContext(backtest.retrieval, History.in_corpus(test.past, snapshot, person))
        ranking, theirs = rank(context, backtest.ranker, DEPTH), targets.person == place
        for name, rows in {
            "shelf": ranking.rows,
            **{name: method(context) for name, method in methods.items()},
        }.items():
            lists[name][place, : len(rows)] = rows
        from_source = np.isfinite(ranking.candidates.ranks)
        offered += from_source.sum(0)
        found[theirs] = (targets.repo[theirs, None] == ranking.candidates.rows) @ from_source
        picks.append(_outcomes(ranking, targets.repo[theirs]))

    hits = {name: np.isfinite(targets.ranks(rows)) & targets.reachable for name, rows in lists.items()}
    opponent = "trending" if snapshot.dated else "popular"
    found = found[targets.reachable]
    report: Report = {
        "split": test.name if np.isnan(test.start) else f"{test.name} from {date(1970, 1, 1) + timedelta(test.start)}",
        "people": len(people),
        "stars": int(targets.reachable.sum()),
        "all_stars": len(hidden),
        "methods": {name: figures(rows, targets, snapshot.count) for name, rows in lists.items()},
        "opponent": opponent,
        "ratio": interval(targets.by_person(hits["shelf"]), targets.by_person(hits[opponent])),
        "by_history": _slices(np.diff(test.past.starts)[hidden.person], HISTORY_LENGTHS, hits, targets),
        "by_popularity": _slices(snapshot.count[hidden.repo], POPULARITIES, hits, targets),
        "candidate_recall": share(found.any(1)),
        "sources": {
            name: {
                "candidates": offered[source] / len(people),
                "absolute": share(found[:, source]),
                "incremental": share(found[:, source] & (found.sum(1) == 1)),
            }
            for source, name in enumerate(sources)
        },
    }
    if topics:
        plain = {name: method for name, method in methods.items() if name in ("trending", "github_trending", "popular")}
        shelf: Method = lambda context: rank(context, backtest.ranker, DEPTH).rows  # noqa: E731
        report["on_subject"] = on_subject(backtest.retrieval, topics, {"shelf": shelf} | plain)
    if backtest.ranker:
        idle = _idle(backtest, len(people))
        picks += [_outcomes(rank(context, backtest.ranker, DEPTH), np.empty(0)) for context in idle]
        log_odds, starred = np.concatenate(picks).T
        predicted = cross_fitted(log_odds, starred, np.repeat(np.arange(len(picks)), [len(each) for each in picks]))
        report["calibration"] = calibration(predicted, starred)
        report["mean_probability"] = share(predicted)
        report["correction"] = Correction.fit(log_odds, starred)
    return report


def _outcomes(ranking: Ranking, starred: np.ndarray) -> np.ndarray:
    """[picks, 2]: the log-odds of each, and whether it was starred."""
    if ranking.log_odds is None:
        return np.empty((0, 2))
    return np.c_[ranking.log_odds[ranking.chosen], np.isin(ranking.rows, starred)]


def shuffled_controls(backtest: Backtest, config: Config) -> dict[str, Method]:
    """The towers and the ranker, each trained on labels dealt out at random. What they still find is not learned."""
    rng, past, retrieval = np.random.default_rng(config.seed), backtest.test.past, backtest.retrieval
    dealt = replace(past, stars=replace(past.stars, repo=rng.permutation(past.stars.repo)))
    embeddings = retrieval.snapshot.embeddings
    towers = fit_towers(dealt, retrieval.towers.inputs, embeddings, config.towers, config.seed)
    blind = replace(
        retrieval, towers=towers, snapshot=build_snapshot(vetted(past), towers, retrieval.factors, embeddings)
    )
    examples = [replace(example, starred=rng.permutation(example.starred)) for example in backtest.learned]
    ranker = Ranker.fit(examples, config.ranker, config.seed)
    return {
        "shuffled_towers": lambda context: towers_alone(_moved(context, replace(backtest, retrieval=blind))),
        "shuffled_ranker": shelf_of(replace(backtest, ranker=ranker)),
    }


def shelf_of(backtest: Backtest) -> Method:
    return lambda context: rank(_moved(context, backtest), backtest.ranker, DEPTH).rows


def _moved(context: QueryContext, backtest: Backtest) -> QueryContext:
    """The same person, before another model."""
    retrieval = backtest.retrieval
    return QueryContext(retrieval, History.in_corpus(backtest.test.past, retrieval.snapshot, context.history.person))


def _idle(backtest: Backtest, scored: int) -> Iterator[QueryContext]:
    """People who starred nothing in a window, sampled as the others were. Without them, probabilities look too low."""
    test, retrieval = backtest.test, backtest.retrieval
    for person in np.random.default_rng(0).permutation(test.idle)[: len(test.idle) * scored // len(test.active)]:
        yield QueryContext(retrieval, History.in_corpus(test.past, retrieval.snapshot, person))


def _slices(
    values: np.ndarray, starts: tuple[int, ...], hits: dict[str, np.ndarray], targets: Targets
) -> dict[str, dict[str, float]]:
    """Each method's recall@100 among the reachable stars whose value lies in each range."""
    report = {}
    for low, high in zip(starts, (*starts[1:], np.inf), strict=True):
        inside = targets.reachable & (values >= low) & (values < high)
        name = f"{low}+" if high == np.inf else f"{low}-{high - 1}" if high - low > 1 else str(low)
        if inside.any():
            report[name] = {"stars": int(inside.sum()), **{method: share(hit[inside]) for method, hit in hits.items()}}
    return report

"""Measures a rehearsal on the stars that it has yet to see, beside baselines and controls."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import numpy as np

from recommender.engine.arrays import top
from recommender.engine.building import build_snapshot
from recommender.engine.calibration import Correction, cross_fitted
from recommender.engine.history import History
from recommender.engine.metrics import DEPTH, Targets, calibration, figures, interval, share
from recommender.engine.ranker import Ranker
from recommender.engine.ranking import Ranking, rank, towers_score
from recommender.engine.seeker import Seeker
from recommender.engine.sources import SOURCES
from recommender.engine.tower_training import fit_towers
from recommender.engine.training import Config, Rehearsal
from recommender.engine.trust import vetted

MAX_PEOPLE = 1200
HISTORY_LENGTHS = (1, 10, 100, 1000)
POPULARITIES = (1, 2, 5, 20, 100)

Method = Callable[[Seeker], np.ndarray]  # Gives up to DEPTH rows, best first.


def measure(rehearsal: Rehearsal, controls: dict[str, Method] | None = None) -> dict[str, Any]:
    """Empty if the split hides no stars."""
    test, snapshot = rehearsal.test, rehearsal.upstream.snapshot
    people = np.sort(np.random.default_rng(0).permutation(test.active)[:MAX_PEOPLE])
    if not len(people):
        return {}
    hidden = test.hidden[np.isin(test.hidden.person, people)]
    targets = Targets(np.searchsorted(people, hidden.person), hidden.repo, snapshot.count[hidden.repo] > 0)
    methods = _baselines(rehearsal) | (controls or {})
    lists = {name: np.full((len(people), DEPTH), -1) for name in ("shelf", *methods)}
    offered, found = np.zeros(len(SOURCES)), np.zeros((len(hidden), len(SOURCES)), bool)
    picks = []
    for place, person in enumerate(people):
        seeker = Seeker(rehearsal.upstream, History.in_corpus(test.past, snapshot, person))
        ranking, theirs = rank(seeker, rehearsal.ranker, DEPTH), targets.person == place
        for name, rows in {"shelf": ranking.rows, **{name: method(seeker) for name, method in methods.items()}}.items():
            lists[name][place, : len(rows)] = rows
        from_source = np.isfinite(ranking.candidates.ranks)
        offered += from_source.sum(0)
        found[theirs] = (targets.repo[theirs, None] == ranking.candidates.rows) @ from_source
        picks.append(_outcomes(ranking, targets.repo[theirs]))

    hits = {name: np.isfinite(targets.ranks(rows)) & targets.reachable for name, rows in lists.items()}
    opponent = "trending" if snapshot.dated else "popular"
    found = found[targets.reachable]
    report = {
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
            for source, name in enumerate(SOURCES)
        },
    }
    if rehearsal.ranker:
        idle = _idle(rehearsal, len(people))
        picks += [_outcomes(rank(seeker, rehearsal.ranker, DEPTH), np.empty(0)) for seeker in idle]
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


def shuffled_controls(rehearsal: Rehearsal, config: Config) -> dict[str, Method]:
    """The towers and the ranker, each trained on labels dealt out at random. What they still find is not learned."""
    rng, past, upstream = np.random.default_rng(config.seed), rehearsal.test.past, rehearsal.upstream
    dealt = replace(past, stars=replace(past.stars, repo=rng.permutation(past.stars.repo)))
    content = upstream.snapshot.repos.content
    towers = fit_towers(dealt, upstream.towers.layout, content, config.towers, config.seed)
    blind = replace(upstream, towers=towers, snapshot=build_snapshot(vetted(past), towers, upstream.factors, content))
    examples = [replace(example, starred=rng.permutation(example.starred)) for example in rehearsal.learned]
    ranker = Ranker.fit(examples, config.ranker, config.seed)
    return {
        "shuffled_towers": lambda seeker: towers_alone(_moved(seeker, replace(rehearsal, upstream=blind))),
        "shuffled_ranker": shelf_of(replace(rehearsal, ranker=ranker)),
    }


def shelf_of(rehearsal: Rehearsal) -> Method:
    return lambda seeker: rank(_moved(seeker, rehearsal), rehearsal.ranker, DEPTH).rows


def _moved(seeker: Seeker, rehearsal: Rehearsal) -> Seeker:
    """The same person, before another model."""
    upstream = rehearsal.upstream
    return Seeker(upstream, History.in_corpus(rehearsal.test.past, upstream.snapshot, seeker.history.person))


def _idle(rehearsal: Rehearsal, scored: int) -> Iterator[Seeker]:
    """People who starred nothing in a window, sampled as the others were. Without them, probabilities look too low."""
    test, upstream = rehearsal.test, rehearsal.upstream
    for person in np.random.default_rng(0).permutation(test.idle)[: len(test.idle) * scored // len(test.active)]:
        yield Seeker(upstream, History.in_corpus(test.past, upstream.snapshot, person))


def _baselines(rehearsal: Rehearsal) -> dict[str, Method]:
    snapshot = rehearsal.upstream.snapshot
    scores = {
        "trending": snapshot.trending(30),
        "popular": snapshot.count,
        "github_stars": np.nan_to_num(snapshot.fact("github_stars")),
    }
    return {"towers": towers_alone} | {name: _for_everyone(values) for name, values in scores.items() if values.any()}


def _for_everyone(scores: np.ndarray) -> Method:
    order = top(scores, int(np.count_nonzero(scores)))
    return lambda seeker: np.setdiff1d(order[: DEPTH + len(seeker.rows)], seeker.rows, assume_unique=True)[:DEPTH]


def towers_alone(seeker: Seeker) -> np.ndarray:
    rows = seeker.snapshot.pool[seeker.unseen[seeker.snapshot.pool]]
    return rows[top(towers_score(seeker, rows), DEPTH)]


def _slices(
    values: np.ndarray, starts: tuple[int, ...], hits: dict[str, np.ndarray], targets: Targets
) -> dict[str, Any]:
    """Each method's recall@100 among the reachable stars whose value lies in each range."""
    report = {}
    for low, high in zip(starts, (*starts[1:], np.inf), strict=True):
        inside = targets.reachable & (values >= low) & (values < high)
        name = f"{low}+" if high == np.inf else f"{low}-{high - 1}" if high - low > 1 else str(low)
        if inside.any():
            report[name] = {"stars": int(inside.sum()), **{method: share(hit[inside]) for method, hit in hits.items()}}
    return report

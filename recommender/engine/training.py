"""Walks forward through the splits, so that nothing upstream has seen a star that the ranker learns from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from recommender.engine import features
from recommender.engine.arrays import Groups
from recommender.engine.building import build_snapshot
from recommender.engine.calibration import Correction
from recommender.engine.candidates import gather
from recommender.engine.content import Layout
from recommender.engine.corpus import Corpus
from recommender.engine.factors import Factors
from recommender.engine.history import History
from recommender.engine.ranker import NEGATIVES, Example, Ranker, RankerConfig
from recommender.engine.seeker import Seeker, Upstream
from recommender.engine.splits import Plan, Split
from recommender.engine.tower_training import TowerConfig, fit_towers
from recommender.engine.towers import Towers
from recommender.engine.trust import vetted

URGENCY_DAYS = 15

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Config:
    seed: int = 0
    histories: int = 6000  # That the ranker learns from, over all splits.
    newcomers: float = 0.25  # The share of them that it also sees cut down to a few stars.
    warm_effort: float = 0.15  # The steps that carry the towers forward a window, as a share of a first fit's.
    towers: TowerConfig = field(default_factory=TowerConfig)
    ranker: RankerConfig = field(default_factory=RankerConfig)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """Settings that a release has dropped are ignored, and those that it has added take their defaults."""

        def known(kind: type, values: dict[str, Any]) -> dict[str, Any]:
            return {each.name: values[each.name] for each in fields(kind) if each.name in values}

        parts = {"towers": TowerConfig, "ranker": RankerConfig}
        return cls(**known(cls, stored) | {name: kind(**known(kind, stored[name])) for name, kind in parts.items()})


@dataclass(frozen=True)
class Model:
    """What a version stores: weights, and nothing about any one person."""

    towers: Towers
    factors: Factors
    ranker: Ranker | None


@dataclass(frozen=True)
class Rehearsal:
    """The system as it would have stood before the last split, whose stars it has yet to see."""

    test: Split
    upstream: Upstream
    ranker: Ranker | None
    learned: list[Example]
    withheld: list[Example]  # Those that reach into the last split.


def rehearse(corpus: Corpus, plan: Plan, config: Config, progress: Progress) -> Rehearsal:
    rng = np.random.default_rng(config.seed)
    upstream, fitted_on, lessons = None, None, []
    for done, split in enumerate(plan.splits):
        progress("Fitting towers and factors, and gathering the ranker's examples", done, plan.count)
        if upstream is None:
            upstream = advance(None, split.past, Layout.fit(split.past, corpus, plan.last_start, config.seed), config)
        elif split.past is not fitted_on:
            upstream = advance(upstream, split.past, upstream.towers.layout, config)
        fitted_on = split.past
        people = config.histories if np.isnan(split.start) else config.histories // plan.count
        lessons.append((split.end, list(_examples(upstream, split, people, config, rng))))
    assert upstream
    clear = [not end > split.start for end, _ in lessons[:-1]] + [False]
    learned, withheld = (
        [example for (_, examples), ok in zip(lessons, clear, strict=True) if ok == side for example in examples]
        for side in (True, False)
    )
    progress("Fitting a ranker without the last split", 0, 0)
    return Rehearsal(split, upstream, Ranker.fit(learned, config.ranker, config.seed), learned, withheld)


def finish(corpus: Corpus, rehearsal: Rehearsal, config: Config, correction: Correction) -> Model:
    """Learns from everything."""
    ranker = Ranker.fit(rehearsal.learned + rehearsal.withheld, config.ranker, config.seed)
    ranker = ranker and replace(ranker, correction=correction)
    upstream = advance(rehearsal.upstream, corpus, rehearsal.upstream.towers.layout, config)
    return Model(upstream.towers, upstream.factors, ranker)


def advance(earlier: Upstream | None, corpus: Corpus, layout: Layout, config: Config) -> Upstream:
    """Everything upstream of the ranker, fitted on `corpus` alone and warm-started from an earlier one."""
    corpus = vetted(corpus)
    content, seed = layout.content(corpus.known_repos()), config.seed + len(corpus.stars)
    effort = config.warm_effort if earlier else 1
    towers = fit_towers(corpus, layout, content, config.towers, seed, earlier.towers if earlier else None, effort)
    factors = Factors.fit(corpus, seed, earlier.factors if earlier else None)
    return Upstream(towers, factors, build_snapshot(corpus, towers, factors, content))


def _examples(
    upstream: Upstream, split: Split, most: int, config: Config, rng: np.random.Generator
) -> Iterator[Example]:
    active = split.active
    # People who starred nothing keep the probabilities honest; a few stand for all.
    for people, size in ((active, most), (split.idle, min(most, len(active)) // 8)):
        sample = rng.permutation(people)[:size]
        for person in sample:
            stands_for = len(people) / len(sample) * min(most / len(active), 1)
            history = History.in_corpus(split.past, upstream.snapshot, person)
            yield _example(Seeker(upstream, history), split, stands_for, rng)
            if rng.random() < config.newcomers and (few := rng.geometric(0.12)) < len(history.stars) / 2:
                yield _example(Seeker(upstream, history.only(slice(-few, None))), split, stands_for, rng)


def _example(seeker: Seeker, split: Split, stands_for: float, rng: np.random.Generator) -> Example:
    theirs = split.hidden[split.hidden.person == seeker.history.person]
    candidates = gather(seeker)
    candidates = candidates[np.isin(candidates.rows, theirs.repo) | (rng.random(len(candidates)) < NEGATIVES)]
    star = Groups.of(theirs.repo).first(candidates.rows)
    # A shelf is renewed daily, so the stars that come soonest matter most.
    waited = np.r_[theirs.day, np.nan][star] - split.start
    urgency = np.nan_to_num(2 * 0.5 ** (waited / URGENCY_DAYS), nan=1)
    stars = int(seeker.snapshot.showable[theirs.repo].sum())
    return Example(features.compute(seeker, candidates), star >= 0, urgency, stars, stands_for)

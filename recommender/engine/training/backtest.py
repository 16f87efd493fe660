"""Walks forward through the splits, so that nothing upstream has seen a star that the ranker learns from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from recommender.engine.arrays import Groups
from recommender.engine.data.corpus import Corpus
from recommender.engine.data.splits import Plan, Split
from recommender.engine.data.trust import vetted
from recommender.engine.models.calibration import Correction
from recommender.engine.models.embeddings import Embeddings
from recommender.engine.models.factors import Factors
from recommender.engine.models.files import Model
from recommender.engine.models.inputs import InputSpec
from recommender.engine.models.ranker import NEGATIVES, Example, Ranker, RankerConfig
from recommender.engine.ranking import features
from recommender.engine.retrieval.building import build_snapshot
from recommender.engine.retrieval.candidates import gather
from recommender.engine.retrieval.context import QueryContext, Retrieval
from recommender.engine.retrieval.history import History
from recommender.engine.retrieval.sources import SOURCES
from recommender.engine.training.tower_training import NEWCOMER_STARS, TowerConfig, fit_towers

URGENCY_DAYS = 15

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Config:
    seed: int = 0
    histories: int = 6000  # That the ranker learns from, over all splits.
    newcomers: float = 0.25  # The share of them that it also sees cut down to a few stars.
    undated: float = 0.15  # The share that it also sees without dates, as a list of picked repos comes.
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
class Backtest:
    """The system as it would have stood before the last split, whose stars it has yet to see."""

    test: Split
    retrieval: Retrieval
    ranker: Ranker | None
    learned: list[Example]
    withheld: list[Example]  # Those that reach into the last split.


def run_backtest(corpus: Corpus, plan: Plan, config: Config, progress: Progress) -> Backtest:
    rng = np.random.default_rng(config.seed)
    retrieval, fitted_on, by_split = None, None, []
    for done, split in enumerate(plan.splits):
        progress("Fitting towers and factors, and gathering the ranker's examples", done, plan.count)
        if retrieval is None:
            retrieval = advance(
                None, split.past, InputSpec.fit(split.past, corpus, plan.last_start, config.seed), config
            )
        elif split.past is not fitted_on:
            retrieval = advance(retrieval, split.past, retrieval.towers.inputs, config)
        fitted_on = split.past
        people = config.histories if np.isnan(split.start) else config.histories // plan.count
        by_split.append((split.end, list(_examples(retrieval, split, people, config, rng))))
    assert retrieval
    clear = [not end > split.start for end, _ in by_split[:-1]] + [False]
    learned, withheld = (
        [example for (_, examples), ok in zip(by_split, clear, strict=True) if ok == side for example in examples]
        for side in (True, False)
    )
    progress("Fitting a ranker without the last split", 0, 0)
    return Backtest(split, retrieval, Ranker.fit(learned, config.ranker, config.seed), learned, withheld)


def fit_final(corpus: Corpus, backtest: Backtest, config: Config, correction: Correction) -> Model:
    """Learns from everything."""
    ranker = Ranker.fit(backtest.learned + backtest.withheld, config.ranker, config.seed)
    ranker = ranker and ranker.corrected(correction)
    retrieval = advance(backtest.retrieval, corpus, backtest.retrieval.towers.inputs, config)
    return Model(retrieval.towers, retrieval.factors, retrieval.sources, ranker)


def fit_without_stars(corpus: Corpus, config: Config) -> Model:
    """From the public data, and whatever few stars there are. There is nothing yet for a ranker to learn from."""
    retrieval = advance(None, corpus, InputSpec.fit(corpus, corpus, np.inf, config.seed), config)
    return Model(retrieval.towers, retrieval.factors, retrieval.sources, None)


def advance(earlier: Retrieval | None, corpus: Corpus, inputs: InputSpec, config: Config) -> Retrieval:
    """Everything upstream of the ranker, fitted on `corpus` alone and warm-started from an earlier one."""
    corpus = vetted(corpus)
    embeddings = Embeddings.of(corpus, inputs.projection, earlier.snapshot.embeddings if earlier else None)
    seed = config.seed + len(corpus.stars)
    effort = config.warm_effort if earlier else 1
    towers = fit_towers(corpus, inputs, embeddings, config.towers, seed, earlier.towers if earlier else None, effort)
    factors = Factors.fit(corpus, seed, earlier.factors if earlier else None)
    sources = {name: source.limit for name, source in SOURCES.items()}
    return Retrieval(towers, factors, build_snapshot(corpus, towers, factors, embeddings), sources)


def _examples(
    retrieval: Retrieval, split: Split, most: int, config: Config, rng: np.random.Generator
) -> Iterator[Example]:
    active = split.active
    # People who starred nothing keep the probabilities honest; a few stand for all.
    for people, size in ((active, most), (split.idle, min(most, len(active)) // 8)):
        sample = rng.permutation(people)[:size]
        for person in sample:
            stands_for = len(people) / len(sample) * min(most / len(active), 1)
            history = History.in_corpus(split.past, retrieval.snapshot, person)
            yield _example(QueryContext(retrieval, history), split, stands_for, rng)
            if rng.random() < config.newcomers and (few := rng.geometric(1 / NEWCOMER_STARS)) < len(history.stars) / 2:
                yield _example(QueryContext(retrieval, history.only(slice(-few, None))), split, stands_for, rng)
            if split.past.graph and rng.random() < config.undated:
                undated = replace(history, exact=np.zeros_like(history.exact))
                yield _example(QueryContext(retrieval, undated), split, stands_for, rng)


def _example(context: QueryContext, split: Split, stands_for: float, rng: np.random.Generator) -> Example:
    theirs = split.hidden[split.hidden.person == context.history.person]
    candidates = gather(context)
    candidates = candidates[np.isin(candidates.rows, theirs.repo) | (rng.random(len(candidates)) < NEGATIVES)]
    star = Groups.of(theirs.repo).first(candidates.rows)
    # A shelf is renewed daily, so the stars that come soonest matter most.
    waited = np.r_[theirs.day, np.nan][star] - split.start
    urgency = np.nan_to_num(2 * 0.5 ** (waited / URGENCY_DAYS), nan=1)
    stars = int(context.snapshot.repos.showable[theirs.repo].sum())
    return Example(features.compute(context, candidates), star >= 0, urgency, stars, stands_for)

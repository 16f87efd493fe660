"""Ways to hide some stars from a corpus, to be learned from or to be found again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from recommender.engine.data.corpus import Corpus, Stars

HORIZON = 30
STRIDE = 15
MIN_WINDOWS, MAX_WINDOWS = 6, 36
MAX_WITH_GRAPH = 24  # Windows cost more with it, and those from before its day teach less.
MIN_DATED_STARS = 300


@dataclass(frozen=True)
class Split:
    name: str
    past: Corpus
    hidden: Stars  # Of people who have a past.
    start: float = np.nan
    end: float = np.nan

    @property
    def active(self) -> np.ndarray:
        return np.unique(self.hidden.person)

    @property
    def idle(self) -> np.ndarray:
        """People with a past who starred nothing in the window. A random hold-out has none."""
        present = np.flatnonzero(np.diff(self.past.starts))
        return present[:0] if np.isnan(self.start) else np.setdiff1d(present, self.active)


@dataclass(frozen=True)
class Plan:
    """Splits, oldest first and made as they are needed. The last is the one to report on."""

    splits: Iterator[Split]
    count: int
    last_start: float = np.inf


def usual_plan(corpus: Corpus, people: int, seed: int) -> Plan:
    """Rolling windows, or random stars where too few have dates. `people` is how many histories to learn from."""
    starts = _window_starts(corpus, people)
    if not starts:
        return Plan(iter(_held_out(corpus, people, seed)), 2)
    windows = (_window(corpus, start, start + HORIZON, f"{HORIZON}-day window") for start in starts)
    return Plan(windows, len(starts), starts[-1])


def percentile_plan(corpus: Corpus, people: int) -> Plan | None:
    """Reports on every star after the time by which 80% of the dated ones had been given."""
    if not corpus.stars.exact.any():
        return None
    cut = float(np.floor(np.percentile(corpus.stars.day[corpus.stars.exact], 80)))
    spans = [(start, start + HORIZON) for start in _window_starts(corpus.before(cut), people)] + [(cut, corpus.now)]
    splits = (_window(corpus, *span, "80th-percentile split") for span in spans)
    return Plan(splits, len(spans), cut) if len(spans) > 1 else None


def _window_starts(corpus: Corpus, people: int) -> list[float]:
    """A small corpus needs more windows than a large one to give as many histories."""
    dated = corpus.stars[corpus.stars.exact]
    if np.isnan(corpus.now) or len(dated) < len(corpus.stars) / 10:
        return []
    active = len(np.unique(dated.person[dated.day >= corpus.now - HORIZON]))
    if not active:
        return []
    most = MAX_WITH_GRAPH if corpus.graph else MAX_WINDOWS
    starts = corpus.now - HORIZON - STRIDE * np.arange(np.clip(people // active, MIN_WINDOWS, most))[::-1]
    starts = starts[starts > np.nanpercentile(corpus.stars.day, 20)]
    to_learn_from = np.count_nonzero((dated.day >= starts.min(initial=np.inf)) & (dated.day < corpus.now - HORIZON))
    return starts.tolist() if len(starts) > HORIZON / STRIDE and to_learn_from >= MIN_DATED_STARS else []


def _window(corpus: Corpus, start: float, end: float, name: str) -> Split:
    past, stars = corpus.before(start), corpus.stars
    hidden = stars.exact & (stars.day >= start) & (stars.day < end) & (np.diff(past.starts) > 0)[stars.person]
    return Split(name, past, stars[hidden], start, end)


def _held_out(corpus: Corpus, people: int, seed: int) -> list[Split]:
    """A tenth of the stars of some people, at least one each. A fifth of those people are kept to report on."""
    rng = np.random.default_rng(seed)
    stars, volume = corpus.stars, np.diff(corpus.starts)
    # Those with more stars are likelier to want a shelf, and they teach more.
    chosen = np.argsort(rng.exponential(size=len(volume)) / volume.clip(1, 20))
    chosen = chosen[volume[chosen] > 1][:people]
    quota = np.zeros(len(volume), int)
    quota[chosen] = (volume[chosen] // 10).clip(1, 100)
    shuffled = np.lexsort((rng.random(len(stars)), stars.person))
    hidden = np.zeros(len(stars), bool)
    hidden[shuffled] = np.arange(len(stars)) - corpus.starts[stars.person] < quota[stars.person]
    reported = np.isin(stars.person, chosen[::5])
    past = replace(corpus, stars=stars[~hidden]).without_public_data()  # The graph may know the hidden stars.
    if np.mean((corpus.star_counts == 0) & ~corpus.public) < 0.01:  # Being in the catalogue gives a hidden star away.
        past = replace(past, repos=replace(past.repos, showable=past.repos.showable & (past.star_counts > 0)))
    return [Split("random hold-out", past, stars[hidden & side]) for side in (~reported, reported)]

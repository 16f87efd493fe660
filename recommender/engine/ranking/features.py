"""The ranker's inputs, for training and serving alike.

A function under `@provides` yields a name and a value, for each candidate or for all. A stored model asks for features
by name, so a name keeps its meaning for good: a changed formula takes a new name.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from sys import intern

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import decay, tally, unit
from recommender.engine.models.ranker import Features
from recommender.engine.retrieval.candidates import Candidates
from recommender.engine.retrieval.context import AFFINITIES, QueryContext
from recommender.engine.retrieval.facts import FACTS
from recommender.engine.retrieval.sources import SOURCES

Values = Iterator[tuple[str, np.ndarray | float]]
Provider = Callable[[QueryContext, np.ndarray], Values]

UNRANKED = 1000  # The rank of a candidate that a source didn't offer.
LOOK_BACK = 300  # Stars that a candidate is compared with, one by one.
SPACE_SPANS, TEXT_SPANS, CO_STAR_SPANS = (20, LOOK_BACK), (5, 40, LOOK_BACK), (50,)
STARRER_HALF_LIVES = (None, 5, 40)
ACTIVITY_HALF_LIVES = (7, 30, 180)
FASHION_HALF_LIFE = 14
SCRIPTS = 4

PROVIDERS: dict[Provider, dict[str, str]] = {}


def provides(*unexplained: str, **by_reason: list[str]) -> Callable[[Provider], Provider]:
    """Declares a function's features, under the reason that each gives if it raises a score."""

    def register(provider: Provider) -> Provider:
        explained = {name: reason for reason, names in by_reason.items() for name in names}
        PROVIDERS[provider] = dict.fromkeys(unexplained, "") | explained
        return provider

    return register


def reasons_by_feature() -> dict[str, str]:
    """Every feature that this release can compute."""
    of_sources = {f"{name}_{part}": source.reason for name, source in SOURCES.items() for part in ("score", "rank")}
    return of_sources | {"sources": ""} | {name: reason for each in PROVIDERS.values() for name, reason in each.items()}


def compute(context: QueryContext, candidates: Candidates) -> Features:
    rows = candidates.rows
    features = [*_sources(candidates), *(feature for provider in PROVIDERS for feature in provider(context, rows))]
    values = np.empty((len(features), len(rows)), np.float32)
    for column, (_, value) in enumerate(features):
        values[column] = value
    return Features([intern(name) for name, _ in features], values.T)


def _sources(candidates: Candidates) -> Values:
    for name, scores, ranks in zip(candidates.sources, candidates.scores.T, candidates.ranks.T, strict=True):
        yield f"{name}_score", scores
        yield f"{name}_rank", np.nan_to_num(ranks, nan=UNRANKED)
    yield "sources", np.isfinite(candidates.ranks).sum(1)


@cache
def _closeness_names(name: str, spans: tuple[int, ...]) -> list[str]:
    return [*(f"{name}_nearest_of_{span}" for span in spans), f"{name}_density"]


def _closeness(name: str, similarity: np.ndarray, spans: tuple[int, ...]) -> Values:
    """From [stars, candidates]: the highest among the latest stars of each span, and the mean of the fourth powers."""
    density = np.square(np.square(similarity.clip(0))).sum(0) / max(len(similarity), 1)
    values = [*(similarity[-span:].max(0, initial=-1) for span in spans), density]
    yield from zip(_closeness_names(name, spans), values, strict=True)


@provides("subject_popularity", taste=["taste", "taste_z", *_closeness_names("space", SPACE_SPANS)])
def _taste(context: QueryContext, rows: np.ndarray) -> Values:
    """The towers' dot product, plain and as a z-score among a sample of the pool."""
    snapshot = context.snapshot
    vectors = context.retrieval.vectors(rows)
    taste, usual = vectors @ context.query, snapshot.pool_vectors[::16] @ context.query
    yield "taste", taste
    yield "subject_popularity", vectors @ snapshot.hot_direction
    yield "taste_z", (taste - usual.mean()) / (usual.std() + 1e-6)
    known = context.rows[context.known[-LOOK_BACK:]]
    yield from _closeness("space", context.retrieval.vectors(known) @ vectors.T, SPACE_SPANS)


@provides(
    "script_share",
    text=[*_closeness_names("text", TEXT_SPANS), "text_mean"],
    own=["text_own"],
    language=["language_share"],
)
def _words(context: QueryContext, rows: np.ndarray) -> Values:
    snapshot, stars = context.snapshot, context.history.stars
    if snapshot.has_text:
        text = snapshot.text(rows)
        yield from _closeness("text", context.text[-LOOK_BACK:] @ text.T, TEXT_SPANS)
        yield "text_mean", text @ unit(context.recency @ context.text)
        yield "text_own", (context.history.own.text_vector @ text.T).max(0, initial=-1)
    weights = context.recency / (context.recency.sum() + 1)
    yield "language_share", tally(stars.language, snapshot.repos.language[rows], weights)
    yield "script_share", np.bincount(stars.script, weights, SCRIPTS)[snapshot.repos.script[rows]]


@provides("fashion_share", "graph_share", taste=[*_closeness_names("subject", TEXT_SPANS), "subject_mean"])
def _subjects(context: QueryContext, rows: np.ndarray) -> Values:
    """Like text, but also for the repos of the graph that are known only by name."""
    if context.snapshot.graph:
        subjects, mine = context.retrieval.subjects(rows), context.subjects[-LOOK_BACK:]
        yield from _closeness("subject", mine @ subjects.T, TEXT_SPANS)
        yield "subject_mean", subjects @ unit(context.recency[-LOOK_BACK:] @ mine)
        yield "graph_share", context.recency @ (context.history.stars.node >= 0) / (context.recency.sum() + 1)
    if context.snapshot.has_lists:
        yield "fashion_share", context.fashion


def _starrer_names(*half_lives: int | None) -> list[str]:
    return [f"{kind}_{how}_{days}" for kind, how, days in product(AFFINITIES, ("sum", "mean"), half_lives)]


@provides(
    together=[*_starrer_names(None), *_closeness_names("co_star", CO_STAR_SPANS)],
    people=_starrer_names(*STARRER_HALF_LIVES[1:]),
)
def _people(context: QueryContext, rows: np.ndarray) -> Values:
    """Σ affinity × decay(the star's age) over a candidate's starrers, and that divided by (Σ decay + ½)."""
    snapshot = context.snapshot
    starrers, affinity = snapshot.starrers[rows], np.stack(list(context.affinity.values()), 1)
    affinity = np.c_[affinity, np.ones(len(affinity), np.float32)]
    for days in STARRER_HALF_LIVES if snapshot.dated else (None,):
        weights = decay(starrers.data, days) if days else np.ones_like(starrers.data)
        *sums, total = (sp.csr_array((weights, starrers.indices, starrers.indptr), starrers.shape) @ affinity).T
        for kind, values in zip(context.affinity, sums, strict=True):
            yield f"{kind}_sum_{days}", values
            yield f"{kind}_mean_{days}", values / (total + 0.5)
    if len(context.known):
        latest = context.co_starrers[-max(CO_STAR_SPANS) :]
        yield from _closeness("co_star", cosines(latest, starrers), CO_STAR_SPANS)


def cosines(these: sp.csr_array, those: sp.csr_array) -> np.ndarray:
    """[these, those], of two sets of repos' starrers: |A ∩ B| / √((|A| + 2)(|B| + 2)), shrunk where they are few."""
    ones = sp.csr_array((np.ones_like(those.data), those.indices, those.indptr), those.shape)
    members = np.zeros(these.shape[::-1], np.float32)
    members[these.indices, np.repeat(np.arange(these.shape[0]), np.diff(these.indptr))] = 1
    sizes = np.outer(*(np.sqrt(np.diff(each.indptr) + 2, dtype=np.float32) for each in (these, those)))
    return (ones @ members).T / sizes


@provides(
    owner=["owner_starred", "owner_starred_lately", "owner_share", "owner_covered", "owner_closeness"],
    fork=["family_starred"],
)
def _kinship(context: QueryContext, rows: np.ndarray) -> Values:
    snapshot, stars = context.snapshot, context.history.stars
    owners = snapshot.repos.owner[rows]
    from_owner = tally(stars.owner, owners)
    yield "owner_starred", from_owner
    yield "owner_starred_lately", tally(stars.owner, owners, context.recency)
    yield "owner_share", from_owner / max(len(stars), 1)
    yield "owner_covered", from_owner / snapshot.fact("owner_repos")[rows].clip(1)
    mine = context.rows[context.known]
    if snapshot.has_forks:
        yield "family_starred", tally(snapshot.family[mine], snapshot.family[rows])
    # Somebody who is a repo's only starrer often stands close to its owner.
    yield "owner_closeness", tally(snapshot.repos.owner[mine], owners, 1 / snapshot.count[mine].clip(1))


@provides(
    *("volume", "mainstream", "fame_gap", "owner_loyalty", "follows_fashion", "fashion_gap", "finds_late"),
    *(f"activity_{days}" for days in ACTIVITY_HALF_LIVES),
)
def _habits(context: QueryContext, rows: np.ndarray) -> Values:
    """Means over their stars, the latest weighing most, and how far a candidate lies from those."""
    snapshot, known = context.snapshot, context.known
    weights = context.recency[known] / context.recency[known].sum().clip(1e-6)
    fame = np.log1p(snapshot.count[context.rows[known]])
    yield "volume", len(context.rows)
    yield "mainstream", weights @ fame
    yield "fame_gap", np.log1p(snapshot.count[rows]) - weights @ fame
    yield "owner_loyalty", 1 - len(np.unique(context.history.stars.owner)) / max(len(context.rows), 1)
    if snapshot.dated:
        for days in ACTIVITY_HALF_LIVES:
            yield f"activity_{days}", decay(context.ages, days).sum()
        star, lead = np.repeat(np.arange(len(known)), np.diff(context.co_starrers.indptr)), context.leads
        trend_then = np.bincount(star, decay(np.where(lead > 0, lead, np.nan), FASHION_HALF_LIFE), len(known))
        yield "follows_fashion", weights @ np.log1p(trend_then)
        yield "fashion_gap", np.log1p(snapshot.trending(FASHION_HALF_LIFE)[rows]) - weights @ np.log1p(trend_then)
        earlier_starrers = np.bincount(star, ~(lead <= 0), len(known))
        yield "finds_late", weights @ np.log1p(earlier_starrers)


def _facts(context: QueryContext, rows: np.ndarray) -> Values:
    return ((name, values[rows]) for name, values in sorted(context.snapshot.facts.items()))


PROVIDERS[_facts] = FACTS

"""The ranker's inputs, for training and serving alike."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from sys import intern
from typing import Self

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import fading, tally, unit
from recommender.engine.candidates import Candidates
from recommender.engine.facts import FACTS
from recommender.engine.seeker import Seeker
from recommender.engine.sources import SOURCES

# Its name, the reason that it gives if it raises a score ("" for none), and a value for each candidate or for all.
Feature = tuple[str, str, np.ndarray | float]


@dataclass(frozen=True)
class Features:
    """A feature that the corpus has no data for is left out."""

    names: list[str]
    reasons: list[str]
    values: np.ndarray  # [candidates, names]

    def __getitem__(self, candidates: np.ndarray | slice) -> Self:
        return replace(self, values=self.values[candidates])

    def table(self, names: list[str]) -> np.ndarray:
        """The columns of that name, NaN where there is none, so a stored ranker outlives changes to this module."""
        columns = {name: column for column, name in enumerate(self.names)}
        wanted = np.array([columns.get(name, -1) for name in names])
        table = self.values[:, wanted]
        table[:, wanted < 0] = np.nan
        return table


def compute(seeker: Seeker, candidates: Candidates) -> Features:
    rows = candidates.rows
    groups = (_taste, _people, _kinship, _habits)
    features = [*_sources(candidates), *(feature for group in groups for feature in group(seeker, rows))]
    features += zip(FACTS, FACTS.values(), seeker.snapshot.facts[rows].T, strict=True)
    values = np.empty((len(features), len(rows)), np.float32)
    for column, (_, _, value) in enumerate(features):
        values[column] = value
    names, reasons = [intern(name) for name, _, _ in features], [reason for _, reason, _ in features]
    return Features(names, reasons, values.T)


def _sources(candidates: Candidates) -> Iterator[Feature]:
    for (name, source), scores, ranks in zip(SOURCES.items(), candidates.scores.T, candidates.ranks.T, strict=True):
        yield f"{name}_score", source.reason, scores
        yield f"{name}_rank", source.reason, np.nan_to_num(ranks, nan=1000)
    yield "sources", "", np.isfinite(candidates.ranks).sum(1)


def _taste(seeker: Seeker, rows: np.ndarray) -> Iterator[Feature]:
    snapshot, stars = seeker.snapshot, seeker.history.stars
    vectors = snapshot.vectors[rows]
    taste, usual = vectors @ seeker.query, snapshot.pool_vectors[::16] @ seeker.query
    yield "taste", "taste", taste
    yield "taste_z", "taste", (taste - usual.mean()) / (usual.std() + 1e-6)
    known = seeker.rows[seeker.known[-300:]]
    yield from _closeness("space", "taste", snapshot.vectors[known] @ vectors.T, (20, 300))
    if snapshot.text_width:
        text = snapshot.text(rows)
        yield from _closeness("text", "text", seeker.text[-300:] @ text.T, (5, 40, 300))
        yield "text_mean", "text", text @ unit(seeker.recency @ seeker.text)
        yield "text_own", "own", (seeker.history.own.content[:, : snapshot.text_width] @ text.T).max(0, initial=-1)
    weights = seeker.recency / (seeker.recency.sum() + 1)
    yield "language_share", "language", tally(stars.language, snapshot.repos.language[rows], weights)
    yield "script_share", "", np.bincount(stars.script, weights, 4)[snapshot.repos.script[rows]]


def _closeness(name: str, reason: str, similarity: np.ndarray, spans: tuple[int, ...]) -> Iterator[Feature]:
    """`similarity` is [stars, candidates]."""
    for span in spans:
        yield f"{name}_nearest_of_{span}", reason, similarity[-span:].max(0, initial=-1)
    squares = np.square(similarity.clip(0))
    yield f"{name}_density", reason, np.square(squares).sum(0) / max(len(squares), 1)


def _people(seeker: Seeker, rows: np.ndarray) -> Iterator[Feature]:
    """How alike each candidate's starrers are to this person, in sum and on average."""
    snapshot = seeker.snapshot
    starrers, affinity = snapshot.starrers[rows], np.stack(list(seeker.affinity.values()), 1)
    affinity = np.c_[affinity, np.ones(len(affinity), np.float32)]
    for days in (None, 5, 40) if snapshot.dated else (None,):
        weights = fading(starrers.data, days) if days else np.ones_like(starrers.data)
        *sums, total = (sp.csr_array((weights, starrers.indices, starrers.indptr), starrers.shape) @ affinity).T
        for kind, values in zip(seeker.affinity, sums, strict=True):
            reason = "people" if days else "together"
            yield f"{kind}_sum_{days}", reason, values
            yield f"{kind}_mean_{days}", reason, values / (total + 0.5)
    if len(seeker.known):
        latest = seeker.co_starrers[-50:]
        yield from _closeness("co_star", "together", cosines(latest, starrers), (50,))


def cosines(these: sp.csr_array, those: sp.csr_array) -> np.ndarray:
    """[these, those]: of two sets of repos' starrers, shrunk where they are few."""
    ones = sp.csr_array((np.ones_like(those.data), those.indices, those.indptr), those.shape)
    members = np.zeros(these.shape[::-1], np.float32)
    members[these.indices, np.repeat(np.arange(these.shape[0]), np.diff(these.indptr))] = 1
    sizes = np.outer(*(np.sqrt(np.diff(each.indptr) + 2, dtype=np.float32) for each in (these, those)))
    return (ones @ members).T / sizes


def _kinship(seeker: Seeker, rows: np.ndarray) -> Iterator[Feature]:
    snapshot, stars = seeker.snapshot, seeker.history.stars
    owners = snapshot.repos.owner[rows]
    from_owner = tally(stars.owner, owners)
    yield "owner_starred", "owner", from_owner
    yield "owner_starred_lately", "owner", tally(stars.owner, owners, seeker.recency)
    yield "owner_share", "owner", from_owner / max(len(stars), 1)
    yield "owner_covered", "owner", from_owner / snapshot.fact("owner_repos")[rows].clip(1)
    mine = seeker.rows[seeker.known]
    if snapshot.has_forks:
        yield "family_starred", "fork", tally(snapshot.family[mine], snapshot.family[rows])
    # Somebody who is a repo's only starrer often stands close to its owner.
    yield "owner_closeness", "owner", tally(snapshot.repos.owner[mine], owners, 1 / snapshot.count[mine].clip(1))


def _habits(seeker: Seeker, rows: np.ndarray) -> Iterator[Feature]:
    snapshot, known = seeker.snapshot, seeker.known
    weights = seeker.recency[known] / seeker.recency[known].sum().clip(1e-6)
    fame = np.log1p(snapshot.count[seeker.rows[known]])
    yield "volume", "", len(seeker.rows)
    yield "mainstream", "", weights @ fame
    yield "fame_gap", "", np.log1p(snapshot.count[rows]) - weights @ fame
    yield "owner_loyalty", "", 1 - len(np.unique(seeker.history.stars.owner)) / max(len(seeker.rows), 1)
    if snapshot.dated:
        for days in (7, 30, 180):
            yield f"activity_{days}", "", fading(seeker.ages, days).sum()
        # How hot their stars were when they gave them.
        shared = seeker.co_starrers
        star = np.repeat(np.arange(len(known)), np.diff(shared.indptr))
        lead = seeker.leads
        heat = np.bincount(star, fading(np.where(lead > 0, lead, np.nan), 14), len(known))
        yield "follows_fashion", "", weights @ np.log1p(heat)
        yield "fashion_gap", "", np.log1p(snapshot.trending(14)[rows]) - weights @ np.log1p(heat)
        earlier = np.bincount(star, ~(lead <= 0), len(known))
        yield "finds_late", "", weights @ np.log1p(earlier)

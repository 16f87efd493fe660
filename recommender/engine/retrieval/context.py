"""One history against one snapshot: everything that sources, features and reasons share, each computed once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp
import torch

from recommender.engine.arrays import decay, top, unit
from recommender.engine.models.embeddings import EncodedRepos
from recommender.engine.models.factors import Factors
from recommender.engine.models.towers import Towers, history_batch
from recommender.engine.retrieval import interests
from recommender.engine.retrieval.building import MAX_STARS
from recommender.engine.retrieval.history import SEED, History
from recommender.engine.retrieval.snapshot import Snapshot

AFFINITIES = ("walk", "plain", "stars", "recent", "leaders", "text")
RECENCY_HALF_LIFE = 50  # In later stars.
INTEREST_HALF_LIFE = 150
FASHION_STARS, FASHION_DAYS, YEAR = 50, 30, 365
NAMESAKES = 5
RECENT_DAYS, FOLLOW_DAYS, FOLLOWED_DAYS = 120, 10, 240  # Half-lives.
USUAL_ACTIVITY = 5  # Added to everybody's, so that idle people don't look alike for one star.
TEXT_SHARPNESS = 8

# Takes a query vector, a limit and a mask of allowed rows; gives the rows of the nearest repos.
Nearest = Callable[[Snapshot, np.ndarray, int, np.ndarray], np.ndarray]


def nearest_in_memory(snapshot: Snapshot, query: np.ndarray, limit: int, allowed: np.ndarray) -> np.ndarray:
    slots = np.flatnonzero(allowed[snapshot.indexed])
    few = len(slots) < len(snapshot.indexed) / 8
    scores = snapshot.vectors[slots] @ query if few else (snapshot.vectors @ query)[slots]
    return snapshot.indexed[slots[top(scores, limit)]]


@dataclass(frozen=True)
class Retrieval:
    """All that the ranker's features come from."""

    towers: Towers
    factors: Factors
    snapshot: Snapshot
    sources: dict[str, int]  # How many candidates each gives.

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """[rows, dimensions]: where the repo tower puts them."""
        slots = self.snapshot.vector_slot[rows]
        vectors = self.snapshot.vectors[slots]
        if (slots < 0).any():
            vectors[slots < 0] = self.towers.place(self.snapshot.encode(rows[slots < 0]))
        return vectors

    def subjects(self, rows: np.ndarray) -> np.ndarray:
        if self.snapshot.has_text:
            return self.snapshot.embeddings.subjects(self.snapshot.repos, rows)
        return self.subjects_of(self.snapshot.encode(rows))

    def subjects_of(self, repos: EncodedRepos) -> np.ndarray:
        """What they are about. Without text it is the towers' place, for the repos that have one of their own."""
        return (
            repos.subject
            if self.snapshot.has_text
            else self.towers.place(repos) * (self.towers.slots(repos) > 0)[:, None]
        )


@dataclass(frozen=True)
class QueryContext:
    retrieval: Retrieval
    history: History
    only: np.ndarray | None = None  # [repos]: a filter.
    index: Nearest = nearest_in_memory

    @property
    def snapshot(self) -> Snapshot:
        return self.retrieval.snapshot

    @cached_property
    def rows(self) -> np.ndarray:
        """Of each star, or -1 for a repo that the snapshot lacks."""
        return self.snapshot.by_id.first(self.history.stars.id)

    @cached_property
    def known(self) -> np.ndarray:
        """Places in the history of the latest stars that have a row."""
        return np.flatnonzero(self.rows >= 0)[-MAX_STARS:]

    @cached_property
    def unseen(self) -> np.ndarray:
        """[repos]: what could be on their shelf, filters aside."""
        snapshot, stars = self.snapshot, self.history.stars
        unseen, repos = snapshot.promoted.copy(), snapshot.repos
        familiar = snapshot.by_owner.members(np.unique(stars.owner), len(unseen))[0]
        unseen[familiar] = repos.showable[familiar]
        unseen[snapshot.by_owner.members(np.array([self.history.login]), len(unseen))[0]] = False
        # What their stars have replaced, and what may be one of their stars under an earlier name.
        unseen[snapshot.superseded[np.isin(repos.successor[snapshot.superseded], stars.full_name)]] = False
        given = stars.name[(self.history.kind != SEED) & (stars.node < 0)] if snapshot.graph else stars.name[:0]
        namesakes = snapshot.by_name.members(np.unique(given), NAMESAKES)[0]
        unseen[namesakes[(repos.node[namesakes] >= 0) & (repos.description[namesakes] == 0)]] = False
        unseen[self.history.seen] = False
        return unseen

    @cached_property
    def allowed(self) -> np.ndarray:
        return self.unseen if self.only is None else self.unseen & self.only

    @cached_property
    def today(self) -> float:
        """Somebody whose stars run past the corpus's present lives in their own."""
        return np.fmax(self.snapshot.now, np.nanmax(self.history.days, initial=0))

    @cached_property
    def ages(self) -> np.ndarray:
        exact = self.history.exact & self.snapshot.dated
        return np.where(exact, self.today - self.history.days, np.nan).astype(np.float32)

    @cached_property
    def recency(self) -> np.ndarray:
        """A weight for each star that halves as later ones come."""
        return decay(
            np.arange(len(self.rows), dtype=np.float32)[::-1], RECENCY_HALF_LIFE if self.snapshot.dated else np.inf
        )

    @cached_property
    def text(self) -> np.ndarray:
        return self.history.stars.text_vector

    @cached_property
    def slow_recency(self) -> np.ndarray:
        """Interests last longer than what somebody is about to star."""
        return decay(np.arange(len(self.rows), dtype=np.float32)[::-1], INTEREST_HALF_LIFE)

    @cached_property
    def subjects(self) -> np.ndarray:
        """Of their latest stars."""
        return self.retrieval.subjects_of(self.history.stars[-interests.MAX_STARS :])

    @cached_property
    def interests(self) -> np.ndarray:
        """A label for each of `subjects`."""
        return interests.cluster(self.subjects)

    @cached_property
    def fashion(self) -> float:
        """The share of their latest stars that were in fashion.

        That is: within a month of the star, two others here starred the repo too, or it was in a trending list for the
        first year. Some repos are in the lists for ever. For a star with no date, it is that the repo first drew such
        notice within the last year.
        """
        snapshot, places = self.snapshot, self.known[-FASHION_STARS:]
        rows, days = self.rows[places], self.history.days[places]

        def near(days_by_repo: sp.csr_array, others: np.ndarray) -> np.ndarray:
            star = np.repeat(np.arange(len(rows)), np.diff(days_by_repo.indptr))
            return np.bincount(star, np.abs(others - days[star]) <= FASHION_DAYS, len(rows))

        listed, starrers = snapshot.listed[rows], snapshot.starrers[rows]
        others = np.where(starrers.indices == self.history.person, np.nan, snapshot.now - starrers.data)
        debut = listed.data[listed.indptr[:-1].repeat(np.diff(listed.indptr))]
        then = (near(listed, np.where(listed.data < debut + YEAR, listed.data, np.nan)) > 0) | (
            near(starrers, others) > 1
        )
        young = snapshot.fact("first_star_age")[rows] < YEAR
        lately = (snapshot.fact("first_listed_age")[rows] < YEAR) | (young & (snapshot.count[rows] > 2))
        return float(np.where(self.history.exact[places], then, lately).sum() / max(len(rows), 1))

    @cached_property
    def query(self) -> np.ndarray:
        """The query tower's vector."""
        shape = self.retrieval.towers.shape
        stars, own, size = self.history.stars, self.history.own[: shape.own], len(self.rows)
        idle = self.today - self.history.days[-1:] if size else np.zeros(1)
        batch = history_batch(shape, np.r_[np.arange(size), -1], np.array([0]), np.array([size]), np.empty(0), idle)
        # Only the repos that the batch names are encoded.
        used, places = np.unique(np.r_[batch.recent[0], batch.spread[0], -1], return_inverse=True)
        recent, spread = np.split(places[None, :-1] - 1, [shape.recent], axis=1)
        batch = replace(batch, recent=recent, spread=spread, own=np.r_[len(used) - 1 + np.arange(len(own)), -1][None])
        content, slots = self.retrieval.towers.tensors(stars[used[1:]] + own)
        with torch.no_grad():
            return self.retrieval.towers.queries(batch, content, torch.cat([slots, slots.new_zeros(1)]))[0].numpy()

    def nearest(self, vector: np.ndarray, limit: int) -> np.ndarray:
        return self.index(self.snapshot, vector, limit, self.allowed)

    @cached_property
    def factor_slots(self) -> np.ndarray:
        slots = self.snapshot.factor_slot[self.rows[self.known]]
        return slots[slots >= 0]

    @cached_property
    def co_starrers(self) -> sp.csr_array:
        """[known, people]: the age of each star that anybody gave to the same repos."""
        return self.snapshot.starrers[self.rows[self.known]]

    @cached_property
    def leads(self) -> np.ndarray:
        """For each entry of `co_starrers`, by how many days it came before their own star."""
        mine = self.ages[self.known] - np.float32(self.today - self.snapshot.now)
        return self.co_starrers.data - np.repeat(mine, np.diff(self.co_starrers.indptr))

    @cached_property
    def affinity(self) -> dict[str, np.ndarray]:
        """[people] each: how much everybody else is like them, in several senses.

        Sums run over the repos that both starred, each with n starrers. The last four are scaled to add up to 1.

            walk    = Σ 1/n, over both people's numbers of stars: the chance that two random steps end at them
            plain   = Σ 1/√n, over the visitor's number of stars
            stars   = the squared cosine of the two lists, with repos weighted 1/√n
            recent  = (Σ recency × decay(the other's star's age) / √n)² / the other's activity
            leaders = the same, for stars that the other gave shortly before the visitor did
            text    = exp(TEXT_SHARPNESS × (the cosine of their mean text vectors − 1))
        """
        snapshot, shared = self.snapshot, self.co_starrers
        count = snapshot.count[self.rows[self.known]].clip(1)
        sizes = np.diff(shared.indptr)

        def overlap(mine: np.ndarray, theirs: np.ndarray | float = 1.0) -> np.ndarray:
            return np.bincount(shared.indices, np.repeat(mine, sizes) * theirs, len(snapshot.volume))

        rare, plain, volume = overlap(1 / count), overlap(count**-0.5), snapshot.volume.clip(1)
        kinds = {
            "walk": rare / volume / max(len(count), 1),
            "plain": plain / max(len(count), 1),
            "stars": (rare / snapshot.norm / np.sqrt((1 / count).sum()).clip(1e-3)) ** 2,
        }
        if snapshot.dated:
            mine = self.recency[self.known] / np.sqrt(count)
            busy = np.sqrt(snapshot.activity + USUAL_ACTIVITY)
            kinds["recent"] = (overlap(mine, decay(shared.data, RECENT_DAYS)) / busy) ** 2
            # People see what those they follow have starred, and star it a little later.
            followed = decay(np.where(self.leads >= 0, self.leads, np.nan), FOLLOW_DAYS)
            kinds["leaders"] = (
                overlap(decay(self.ages[self.known], FOLLOWED_DAYS) / np.sqrt(count), followed) / busy
            ) ** 2
        if snapshot.dated and snapshot.has_text:
            kinds["text"] = np.exp(TEXT_SHARPNESS * (snapshot.taste @ unit(self.recency @ self.text) - 1))
        for weights in kinds.values():
            weights[self.history.person : self.history.person + 1] = 0
        for name in kinds.keys() - {"walk", "plain"}:
            kinds[name] /= kinds[name].sum() + 1e-12
        return {name: weights.astype(np.float32) for name, weights in kinds.items()}

"""One history against one snapshot: everything that sources, features and reasons share, each computed once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
import torch

from recommender.engine.arrays import decay, top, unit
from recommender.engine.models.factors import Factors
from recommender.engine.models.towers import Towers, history_batch
from recommender.engine.retrieval.building import MAX_STARS
from recommender.engine.retrieval.history import History
from recommender.engine.retrieval.snapshot import Snapshot

AFFINITIES = ("walk", "plain", "stars", "recent", "leaders", "text")
RECENCY_HALF_LIFE = 50  # In later stars.
RECENT_DAYS, FOLLOW_DAYS, FOLLOWED_DAYS = 120, 10, 240  # Half-lives.
USUAL_ACTIVITY = 5  # Added to everybody's, so that idle people don't look alike for one star.
TEXT_SHARPNESS = 8

# Takes a query vector, a limit and a mask of allowed rows; gives the rows of the nearest repos.
Nearest = Callable[[Snapshot, np.ndarray, int, np.ndarray], np.ndarray]


def nearest_in_memory(snapshot: Snapshot, query: np.ndarray, limit: int, allowed: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(allowed)
    scores = snapshot.vectors[rows] @ query if len(rows) < len(allowed) / 8 else (snapshot.vectors @ query)[rows]
    return rows[top(scores, limit)]


@dataclass(frozen=True)
class Retrieval:
    """All that the ranker's features come from."""

    towers: Towers
    factors: Factors
    snapshot: Snapshot
    sources: dict[str, int]  # How many candidates each gives.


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
        snapshot = self.snapshot
        unseen = snapshot.showable & ~snapshot.doubtful
        familiar = snapshot.by_owner.members(np.unique(self.history.stars.owner), len(unseen))[0]
        unseen[familiar] = snapshot.showable[familiar]
        unseen &= snapshot.repos.owner != self.history.login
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
        return self.snapshot.text_of(self.history.stars)

    @cached_property
    def query(self) -> np.ndarray:
        """The query tower's vector."""
        shape = self.retrieval.towers.shape
        stars, own, size = self.history.stars, self.history.own[: shape.own], len(self.rows)
        idle = self.today - self.history.days[-1:] if size else np.zeros(1)
        own_places = np.r_[size + np.arange(len(own)), -1][None]
        batch = history_batch(shape, np.r_[np.arange(size), -1], np.array([0]), np.array([size]), own_places, idle)
        content, slots = (
            torch.from_numpy(np.r_[stars.content, own.content]),
            torch.from_numpy(np.r_[stars.slot, own.slot, 0]),
        )
        with torch.no_grad():
            return self.retrieval.towers.queries(batch, content, slots)[0].numpy()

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

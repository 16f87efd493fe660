"""A visitor, as the engine sees one: a list of stars, whether or not the corpus holds them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from recommender.engine.data.corpus import Corpus
from recommender.engine.models.embeddings import EncodedRepos
from recommender.engine.retrieval.snapshot import Snapshot

MAX_OWN = 200
STARRED, LIKED, SEED = range(3)  # How a repo came into a history. A seed stands for an interest that they chose.


@dataclass(frozen=True)
class History:
    stars: EncodedRepos  # Oldest first.
    days: np.ndarray
    exact: np.ndarray
    kind: np.ndarray
    own: EncodedRepos  # Newest first.
    login: int  # Hashed as `Repos.owner` is.
    person: int  # Their row in the snapshot, so that they aren't their own neighbour; or -1.
    seen: np.ndarray  # Rows that must stay off the shelf, such as those of their stars.

    @classmethod
    def in_corpus(cls, corpus: Corpus, snapshot: Snapshot, person: int) -> Self:
        stars, login = corpus.stars_of(person), corpus.people.login[person]
        own = snapshot.by_owner.members(np.array([login]), len(corpus.repos))[0]
        own = own[
            (snapshot.vector_slot[own] >= 0) & corpus.repos.showable[own] & ~(corpus.repos.created[own] >= corpus.now)
        ]
        own = own[np.argsort(-corpus.repos.created[own], kind="stable")[:MAX_OWN]]
        starred, kind = snapshot.encode(stars.repo), np.full(len(stars), STARRED)
        return cls(starred, stars.day, stars.exact, kind, snapshot.encode(own), login, person, stars.repo)

    @classmethod
    def of_list(cls, snapshot: Snapshot, rows: np.ndarray) -> Self:
        """Of somebody who is known only by some repos, oldest first."""
        days, exact, kind = (np.full(len(rows), each) for each in (np.float32("nan"), False, STARRED))
        return cls(snapshot.encode(rows), days, exact, kind, snapshot.encode(rows[:0]), 0, -1, rows)

    def only(self, kept: np.ndarray | slice) -> Self:
        """As if the other stars had never been given, though they stay off the shelf."""
        return replace(self, stars=self.stars[kept], days=self.days[kept], exact=self.exact[kept], kind=self.kind[kept])

"""A visitor, as the engine sees one: a list of stars, whether or not the corpus holds them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from recommender.engine.data.corpus import Corpus
from recommender.engine.retrieval.snapshot import EncodedRepos, Snapshot

MAX_OWN = 200


@dataclass(frozen=True)
class History:
    stars: EncodedRepos  # Oldest first.
    days: np.ndarray
    exact: np.ndarray
    own: EncodedRepos  # Newest first.
    login: int  # Hashed as `Repos.owner` is.
    person: int  # Their row in the snapshot, so that they aren't their own neighbour; or -1.
    seen: np.ndarray  # Rows that must stay off the shelf with their stars among them.

    @classmethod
    def in_corpus(cls, corpus: Corpus, snapshot: Snapshot, person: int) -> Self:
        stars, login = corpus.stars_of(person), corpus.people.login[person]
        own = snapshot.by_owner.members(np.array([login]), len(corpus.repos))[0]
        own = own[corpus.repos.showable[own] & ~(corpus.repos.created[own] >= corpus.now)]
        own = own[np.argsort(-corpus.repos.created[own], kind="stable")[:MAX_OWN]]
        return cls(snapshot.repos[stars.repo], stars.day, stars.exact, snapshot.repos[own], login, person, stars.repo)

    def only(self, kept: np.ndarray | slice) -> Self:
        """As if the other stars had never been given, though they stay off the shelf."""
        return replace(self, stars=self.stars[kept], days=self.days[kept], exact=self.exact[kept])

"""Who starred what and when, and what that looked like on an earlier day."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Columns, decay
from recommender.engine.data.public import Graph, Listings
from recommender.engine.data.standing import SETTLED_DAYS, standing

ACTIVITY_HALF_LIFE = 30


@dataclass(frozen=True)
class Encoding:
    """How the catalogue's words became numbers."""

    encoder: str
    revision: str
    labels: tuple[str, ...]  # The fingerprint's word for each bit of `Repos.labels`.


@dataclass(frozen=True)
class Repos(Columns):
    """Names are hashes here, so a repo that arrives later needs no vocabulary."""

    id: np.ndarray  # In this database.
    github_id: np.ndarray  # 0 if unknown.
    full_name: np.ndarray
    owner: np.ndarray
    name: np.ndarray
    description: np.ndarray  # 0 if it has none.
    language: np.ndarray  # 0 if unknown.
    script: np.ndarray  # Of the description; 0 if there is none.
    parent: np.ndarray  # The id of the repo that it forks, or -1.
    created: np.ndarray
    fork: np.ndarray
    archived: np.ndarray
    pushed: np.ndarray
    retired: np.ndarray  # By its own description.
    successor: np.ndarray  # The `full_name` that its description sends people to, or 0.
    github_stars: np.ndarray  # NaN if unknown, like the next two.
    github_forks: np.ndarray
    size: np.ndarray
    labels: np.ndarray  # Its fingerprint, a bit for each word of the vocabulary.
    text: np.ndarray  # A row of `Corpus.texts`; 0 if it has no vector.
    node: np.ndarray  # Its place in the graph, or -1.
    showable: np.ndarray
    doubtful: np.ndarray  # Not vouched for, or a copy: shown only to people who have starred its owner.


@dataclass(frozen=True)
class Stars(Columns):
    """By person, then oldest first. `person` and `repo` are rows."""

    person: np.ndarray
    repo: np.ndarray
    day: np.ndarray
    exact: np.ndarray  # Otherwise the star came on or before that day.


@dataclass(frozen=True)
class People(Columns):
    id: np.ndarray
    login: np.ndarray  # Hashed as `Repos.owner` is.


@dataclass(frozen=True)
class Counts(Columns):
    """GitHub's counts as they were seen, oldest first."""

    repo: np.ndarray
    day: np.ndarray
    github_stars: np.ndarray
    github_forks: np.ndarray
    size: np.ndarray


@dataclass(frozen=True)
class Fingerprints(Columns):
    repo: np.ndarray
    day: np.ndarray
    labels: np.ndarray
    text: np.ndarray


def oldest_first(days: np.ndarray, login: Any, owners: np.ndarray, names: np.ndarray, person: Any = 0) -> np.ndarray:
    """The order of stars. Ties are broken by a hash, since ids and file order can leak what happened later."""
    shuffle = ((owners ^ (names * 31)) + login) * ((owners + names) ^ login | 1)
    return np.lexsort((shuffle, np.nan_to_num(days), np.broadcast_to(person, len(days))))


@dataclass(frozen=True)
class Corpus:
    """`repos` carry no counts or fingerprints: those have dates, and `known_repos` adds the ones that are left."""

    repos: Repos
    people: People
    stars: Stars
    counts: Counts
    fingerprints: Fingerprints
    texts: np.ndarray  # [texts, encoder's dimensions], of which the first is zeros.
    encoding: Encoding
    graph: Graph = field(default_factory=Graph.none)
    listings: Listings = field(default_factory=Listings.none)
    now: float = np.nan

    def at_present(self) -> Self:
        """With its stars, which may be in any order, sorted and cut at its own `now`."""
        repos, stars = self.repos, self.stars
        keys = self.people.login[stars.person], repos.owner[stars.repo], repos.name[stars.repo]
        stars = stars[oldest_first(stars.day, *keys, stars.person)]
        now = latest_active_day(stars[self.standing[stars.person] > 0.5]) + 1
        later = stars.exact & (stars.day >= now)
        known = _any(stars.repo[~later], repos) | _any(self.counts.repo, repos) | self.public
        repos = replace(repos, showable=repos.showable & (known | ~_any(stars.repo[later], repos)))
        return replace(self, repos=repos, stars=stars[~later], now=now)

    def before(self, day: float) -> Self:
        """What was known as `day` began. Rows stay as they are; repos that nobody knew then can't be shown."""
        stars, counts = self.stars[self.stars.day < day], self.counts[self.counts.day < day]
        known = _any(stars.repo, self.repos) | _any(counts.repo, self.repos)
        listings, graph = self.listings[self.listings.day < day], self.graph if day >= self.graph.day else Graph.none()
        listed, repos = _any(listings.repo, self.repos), self.repos
        # That the details of a repo from the public data are known would give away that somebody will star it.
        detailed = known | ~self.public
        repos = replace(
            repos,
            showable=repos.showable & (known | listed | (bool(graph) & (repos.node >= 0))),
            node=repos.node if graph else np.full(len(repos), -1, np.int32),
            language=repos.language * (detailed | listed),
            created=np.where(detailed, repos.created, np.nan),
            parent=np.where(detailed, repos.parent, -1),
            **{name: getattr(repos, name) * detailed for name in ("description", "script", "text", "fork")},
            # GitHub doesn't say when these came about.
            **{name: np.zeros_like(getattr(repos, name)) for name in ("archived", "retired", "successor")},
            pushed=np.full(len(repos), np.nan, np.float32),
        )
        fingerprints = self.fingerprints[self.fingerprints.day < day]
        dated = {"stars": stars, "counts": counts, "fingerprints": fingerprints, "listings": listings}
        return replace(self, repos=repos, graph=graph, now=day, **dated)  # type: ignore[arg-type]

    def without_public_data(self) -> Self:
        showable = self.repos.showable & ~(self.public & (self.star_counts == 0))
        repos = replace(self.repos, showable=showable, node=np.full(len(self.repos), -1, np.int32))
        return replace(self, repos=repos, graph=Graph.none(), listings=Listings.none())

    def known_repos(self) -> Repos:
        """A bare name's vector says too little to stand for a repo, though the graph still spreads it."""
        bare = self.public & (self.repos.description == 0) & (self.star_counts == 0)
        repos = replace(self.repos, text=self.repos.text * ~bare)
        return with_fingerprints(with_counts(repos, self.counts), self.fingerprints)

    def stars_of(self, person: int) -> Stars:
        return self.stars[self.starts[person] : self.starts[person + 1]]

    def matrix(self, weights: np.ndarray) -> sp.csr_array:
        """[people, repos], from a weight for each star."""
        return sp.csr_array((weights, self.stars.repo, self.starts), (len(self.people), len(self.repos)))

    @cached_property
    def activity(self) -> np.ndarray:
        """[people]: their stars lately."""
        return np.bincount(self.stars.person, decay(self.ages, ACTIVITY_HALF_LIFE), len(self.people)).astype(np.float32)

    @cached_property
    def public(self) -> np.ndarray:
        """[repos]: whether the graph or the lists name it."""
        return (self.repos.node >= 0) | _any(self.listings.repo, self.repos)

    @cached_property
    def standing(self) -> np.ndarray:
        """[people]"""
        stars = self.stars
        settled = ~stars.exact | (stars.day < np.nanmax(stars.day, initial=0) - SETTLED_DAYS)
        return standing(stars.person, stars.repo, settled, self.people.id)

    @cached_property
    def starts(self) -> np.ndarray:
        """[people + 1]: where each person's stars begin."""
        return np.searchsorted(self.stars.person, np.arange(len(self.people) + 1, dtype=self.stars.person.dtype))

    @cached_property
    def star_counts(self) -> np.ndarray:
        return np.bincount(self.stars.repo, minlength=len(self.repos))

    @cached_property
    def ages(self) -> np.ndarray:
        """Of each star, in days; NaN unless it is exact."""
        return np.where(self.stars.exact, self.now - self.stars.day, np.nan).astype(np.float32)


def with_counts(repos: Repos, counts: Counts) -> Repos:
    """The latest of each repo's."""
    newest_first = counts[::-1]
    rows, first = np.unique(newest_first.repo, return_index=True)
    columns = {name: np.full(len(repos), np.nan, np.float32) for name in ("github_stars", "github_forks", "size")}
    for name, column in columns.items():
        column[rows] = getattr(newest_first, name)[first]
    return replace(repos, **columns)


def with_fingerprints(repos: Repos, fingerprints: Fingerprints) -> Repos:
    if not len(fingerprints):
        return repos
    labels, text, pitched = repos.labels.copy(), repos.text.copy(), fingerprints[fingerprints.text > 0]
    labels[fingerprints.repo], text[pitched.repo] = fingerprints.labels, pitched.text
    return replace(repos, labels=labels, text=text)


def latest_active_day(stars: Stars) -> float:
    """The last day on which enough people starred something, or the day after, which may have only just begun.

    Enough is a fifth of the median of the 30 busiest days, from 3 to 25 people.
    """
    days = stars.day[stars.exact].astype(np.int64)
    people_by_day = np.bincount(np.unique(days << 32 | stars.person[stars.exact]) >> 32, minlength=1)
    usual = np.median(np.sort(people_by_day)[-30:])
    tiny = usual < 5 and len(days) > len(stars) / 2  # So few people seldom star on the same day.
    active = np.flatnonzero(people_by_day >= np.clip(usual / 5, 1 if tiny else 3, 25))
    return float(days[days <= active[-1] + 1].max()) if len(active) else np.nan


def _any(rows: np.ndarray, repos: Repos) -> np.ndarray:
    return np.bincount(rows, minlength=len(repos)) > 0

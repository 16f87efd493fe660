"""Who starred what and when, and what that looked like on an earlier day."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Columns, fading
from recommender.engine.standing import SETTLED_DAYS, standing


@dataclass(frozen=True)
class Repos(Columns):
    """Names are hashes here, so a repo that arrives later needs no vocabulary."""

    id: np.ndarray
    owner: np.ndarray
    name: np.ndarray
    description: np.ndarray  # 0 if it has none.
    language: np.ndarray  # 0 if unknown.
    script: np.ndarray  # Of the description; 0 if there is none.
    parent: np.ndarray  # The id of the repo that it forks, or -1.
    created: np.ndarray
    flags: np.ndarray  # [repos, 2]: fork, archived.
    counts: np.ndarray  # [repos, 3]: GitHub's stars, forks and size.
    labels: np.ndarray  # Its fingerprint, a bit for each word of the vocabulary.
    text: np.ndarray  # [repos, dimensions]; zeros if it has no vector.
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
    values: np.ndarray

    def latest(self, repos: int) -> np.ndarray:
        """[repos, 3]"""
        table, newest_first = np.full((repos, 3), np.nan, np.float32), self[::-1]
        rows, first = np.unique(newest_first.repo, return_index=True)
        table[rows] = newest_first.values[first]
        return table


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
    now: float = np.nan

    @classmethod
    def of(cls, repos: Repos, people: People, stars: Stars, counts: Counts, fingerprints: Fingerprints) -> Self:
        """The corpus at its own present, from stars in any order."""
        keys = people.login[stars.person], repos.owner[stars.repo], repos.name[stars.repo]
        stars = stars[oldest_first(stars.day, *keys, stars.person)]
        established = cls(repos, people, stars, counts, fingerprints).standing > 0.5
        now = latest_active_day(stars[established[stars.person]]) + 1
        later = stars.exact & (stars.day >= now)
        only_later = _any(stars.repo[later], repos) & ~_any(stars.repo[~later], repos) & ~_any(counts.repo, repos)
        repos = replace(repos, showable=repos.showable & ~only_later)
        return cls(repos, people, stars[~later], counts, fingerprints, now)

    def before(self, day: float) -> Self:
        """What was known as `day` began. Rows stay as they are; repos that nobody knew then can't be shown."""
        stars, counts = self.stars[self.stars.day < day], self.counts[self.counts.day < day]
        known = _any(stars.repo, self.repos) | _any(counts.repo, self.repos)
        flags = self.repos.flags * np.array([1, 0], np.int8)  # GitHub doesn't say when a repo was archived.
        return replace(
            self,
            repos=replace(self.repos, showable=self.repos.showable & known, flags=flags),
            stars=stars,
            counts=counts,
            fingerprints=self.fingerprints[self.fingerprints.day < day],
            now=day,
        )

    def known_repos(self) -> Repos:
        return with_fingerprints(replace(self.repos, counts=self.counts.latest(len(self.repos))), self.fingerprints)

    def stars_of(self, person: int) -> Stars:
        return self.stars[self.starts[person] : self.starts[person + 1]]

    def matrix(self, weights: np.ndarray) -> sp.csr_array:
        """[people, repos], from a weight for each star."""
        return sp.csr_array((weights, self.stars.repo, self.starts), (len(self.people), len(self.repos)))

    @cached_property
    def activity(self) -> np.ndarray:
        """[people]: their stars lately."""
        return np.bincount(self.stars.person, fading(self.ages, 30), len(self.people)).astype(np.float32)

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


def with_fingerprints(repos: Repos, fingerprints: Fingerprints) -> Repos:
    if not len(fingerprints):
        return repos
    labels, text, pitched = repos.labels.copy(), repos.text.copy(), fingerprints[fingerprints.text.any(1)]
    labels[fingerprints.repo], text[pitched.repo] = fingerprints.labels, pitched.text
    return replace(repos, labels=labels, text=text)


def latest_active_day(stars: Stars) -> float:
    """The last day on which enough people starred something, or the day after, which may have only just begun."""
    days = stars.day[stars.exact].astype(np.int64)
    people_by_day = np.bincount(np.unique(days << 32 | stars.person[stars.exact]) >> 32, minlength=1)
    usual = np.median(np.sort(people_by_day)[-30:])
    tiny = usual < 5 and len(days) > len(stars) / 2  # So few people seldom star on the same day.
    active = np.flatnonzero(people_by_day >= np.clip(usual / 5, 1 if tiny else 3, 25))
    return float(days[days <= active[-1] + 1].max()) if len(active) else np.nan


def _any(rows: np.ndarray, repos: Repos) -> np.ndarray:
    return np.bincount(rows, minlength=len(repos)) > 0

"""What somebody's stars say about them. `dataclasses.asdict(facts)` is plain JSON, and every share is from 0 to 1."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from catalog.models import Repo
from librarian.dossier.drift import Drift, drift_of
from librarian.dossier.own_repos import OwnRepos, own_repos_of
from librarian.dossier.popularity import Popularity, popularity_of
from librarian.dossier.stars import Share, Starred, fame_of, shares, stars_of
from recommender import serving
from recommender.picks import MAX_INTEREST_STARS, Interest, NoModel, Visitor

EXAMPLES = 24
NAMED = 8  # As an example, a star counts this many times more for each term of the interest's name that it bears.
WORD = re.compile(r"[a-z0-9+#]+")
LANGUAGES = 8
OWNERS, MIN_OWNER_STARS = 6, 3


@dataclass(frozen=True)
class Subject:
    """One of their interests."""

    slug: str  # The shelf's `interest` parameter.
    name: str
    stars: int
    share: float  # Of the stars that were sorted into interests.
    language: str  # The commonest, if any.
    examples: tuple[str, ...]  # Full names: typical of it and well known, the most telling first.


@dataclass(frozen=True)
class Facts:
    login: str = ""
    stars: int = 0
    interests: tuple[Subject, ...] = ()  # The largest first. None with few stars, or while no model is served.
    languages: tuple[Share, ...] = ()  # Of the stars that have a language.
    language_count: int = 0
    owners: tuple[Share, ...] = ()  # Those whom they keep coming back to.
    drift: Drift | None = None
    popularity: Popularity | None = None
    own_repos: OwnRepos | None = None


def facts_of(visitor: Visitor, theirs: Sequence[Interest] | None = None) -> Facts:
    """Give their interests if you have them already."""
    if visitor.starrer is None:
        return Facts()
    stars, theirs = stars_of(visitor), interests_of(visitor) if theirs is None else theirs
    dated = [star for star in stars if star.day][:MAX_INTEREST_STARS]
    languages = shares(star.language for star in stars)
    owners = shares((star.owner for star in stars if star.owner != visitor.starrer.login.lower()), OWNERS)
    return Facts(
        login=visitor.starrer.login,
        stars=len(stars),
        interests=_subjects(theirs, stars),
        languages=languages[:LANGUAGES],
        language_count=len(languages),
        owners=tuple(owner for owner in owners if owner.count >= MIN_OWNER_STARS),
        drift=drift_of(dated, [each.name for each in theirs], _sorted_into(theirs, dated)),
        popularity=popularity_of(visitor.starrer, stars),
        own_repos=own_repos_of(visitor.starrer, stars),
    )


def interests_of(visitor: Visitor) -> list[Interest]:
    """The shelf's interests, without the likes."""
    try:
        found = serving.interests.interests(Visitor(visitor.starrer, ignored=visitor.ignored))
    except NoModel:
        return []
    return sorted(found, key=lambda each: -len(each.repo_ids))


def _sorted_into(theirs: Sequence[Interest], stars: Sequence[Starred]) -> dict[int, str]:
    """The name of each star's interest. One that was too old to help draw them joins the nearest."""
    names = {repo: each.name for each in theirs for repo in each.repo_ids}
    if theirs and (rest := [star.repo_id for star in stars if star.repo_id not in names]):
        from scipy.cluster.vq import vq

        groups = np.split(
            serving.space.subjects(list(names)), np.cumsum([len(each.repo_ids) for each in theirs[:-1]], dtype=int)
        )
        nearest, _ = vq(serving.space.subjects(rest), np.array([group.mean(axis=0) for group in groups]))
        names |= {repo: theirs[number].name for repo, number in zip(rest, nearest, strict=True)}
    return names


def _subjects(theirs: Sequence[Interest], stars: Sequence[Starred]) -> tuple[Subject, ...]:
    languages = {star.repo_id: star.language for star in stars}
    members = [repo for each in theirs for repo in each.repo_ids]
    fame = fame_of(members)
    rows = (
        Repo.objects.showable()
        .filter(pk__in=members)
        .values_list("pk", "full_name", "language", "description", "topics")
    )
    repos = {
        pk: (name, set(WORD.findall(" ".join([name, language, about, *topics]).lower())))
        for pk, name, language, about, topics in rows
    }

    def examples(interest: Interest) -> tuple[str, ...]:
        """The most typical stars are often ones that nobody would recognise, and the most famous fit nowhere well."""
        terms = [set(WORD.findall(term)) for term in interest.name.split(" · ")]
        typical = [repo for repo in interest.repo_ids if repo in repos][: max(EXAMPLES, len(interest.repo_ids) // 2)]
        typical.sort(key=lambda repo: -(1 + fame[repo]) * NAMED ** sum(term <= repos[repo][1] for term in terms))
        return tuple(repos[repo][0] for repo in typical[:EXAMPLES])

    return tuple(
        Subject(
            each.slug,
            each.name,
            len(each.repo_ids),
            round(len(each.repo_ids) / len(members), 4),
            "".join(top.name for top in shares((languages.get(repo, "") for repo in each.repo_ids), 1)),
            examples(each),
        )
        for each in theirs
    )

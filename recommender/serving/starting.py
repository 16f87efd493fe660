"""Starting without stars: a few repos and interests, kept in the address."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.db.models import Exists, OuterRef
from django.http import QueryDict
from django.utils.http import urlencode

from accounts.named_repos import find_repos
from catalog.errors import Refusal
from catalog.models import Repo, Star, Starrer
from catalog.sample.interests import INTERESTS

MAX_PICKS = 30
PER_INTEREST = 6


@dataclass(frozen=True)
class Start:
    names: tuple[str, ...] = ()
    interests: tuple[str, ...] = ()
    repos: tuple[Repo, ...] = ()  # The named ones.
    seeds: tuple[Repo, ...] = ()  # What the interests stand for.
    unknown: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.names or self.interests)

    @property
    def known_interests(self) -> list[str]:
        return [slug for slug in self.interests if slug not in self.unknown]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [("repo", name) for name in self.names] + [("into", slug) for slug in self.interests]

    @property
    def query(self) -> str:
        return urlencode(self.pairs)

    @property
    def removable(self) -> list[tuple[str, str]]:
        """Each pick, with the query that is left without it."""
        return [(pair[1], urlencode([other for other in self.pairs if other != pair])) for pair in self.pairs]


def read(query: QueryDict, request: Any = None) -> Start:
    """Given their `request`, the repos that are not known here are fetched."""
    names, slugs = (tuple(dict.fromkeys(filter(None, query.getlist(key)))) for key in ("repo", "into"))
    if len(names) + len(slugs) > MAX_PICKS:
        raise Refusal(f"A shelf can start from {MAX_PICKS} picks at most. Go back and remove some.")
    if any("\0" in name for name in names):
        raise Refusal("That is not the name of a repo.")
    found = find_repos(names, request) if request else _find(names)
    repos = tuple(dict.fromkeys(found[name.lower()] for name in names if name.lower() in found))
    unknown = [name for name in names if name.lower() not in found] + [slug for slug in slugs if slug not in INTERESTS]
    return Start(names, slugs, repos, tuple(repo for repo in seeds(slugs) if repo not in repos), tuple(unknown))


def seeds(slugs: Iterable[str]) -> list[Repo]:
    """The repos that stand for these interests."""
    known = [slug for slug in slugs if slug in INTERESTS]
    found = _find(name for slug in known for name in _names(slug))
    each = ([found[name] for name in _names(slug) if name in found][:PER_INTEREST] for slug in known)
    return list(dict.fromkeys(chain(*each)))


def interests_on_offer() -> list[str]:
    """Those of the sample's interests whose repos this catalogue has enough of."""
    found = _find(name for slug in INTERESTS for name in _names(slug))
    return sorted(slug for slug in INTERESTS if sum(name in found for name in _names(slug)) >= PER_INTEREST // 2)


def example_login() -> str:
    """A shelf to look at. Never a GitHub person's, since nobody asked to be on the front page."""
    people = Starrer.objects.public().exclude(source=Starrer.Source.GITHUB).order_by("pk")
    return (
        people.filter(Exists(Star.objects.filter(starrer=OuterRef("pk")))).values_list("login", flat=True).first() or ""
    )


def _names(slug: str) -> list[str]:
    return [repo.full_name.lower() for repo in INTERESTS[slug].repos]


def _find(names: Iterable[str]) -> dict[str, Repo]:
    return Repo.objects.showable().by_name(names)

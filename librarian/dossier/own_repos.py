"""What somebody builds against what they admire."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F

from catalog.models import Repo, Starrer
from librarian.dossier.stars import Starred, shares

MAX_REPOS = 1000
EXAMPLES = 6
LANGUAGES = 4  # From each side.


@dataclass(frozen=True)
class Contrast:
    language: str
    built: float  # Of their own repos that have a language.
    starred: float  # Of their stars on other people's.


@dataclass(frozen=True)
class OwnRepos:
    repos: int
    best_known: tuple[str, ...]
    languages: tuple[Contrast, ...]  # The most built first.


def own_repos_of(starrer: Starrer, stars: Sequence[Starred]) -> OwnRepos | None:
    """None if no repo of theirs is known. Forks are other people's work."""
    login = starrer.login.lower()
    own = Repo.objects.showable().filter(owner=login, fork=False)
    own = own.order_by(F("stargazers_count").desc(nulls_last=True), "full_name")
    repos = list(own.values_list("full_name", "language")[:MAX_REPOS])
    if not repos:
        return None
    built = {each.name: each.share for each in shares(language for _, language in repos)}
    starred = {each.name: each.share for each in shares(star.language for star in stars if star.owner != login)}
    compared = dict.fromkeys([*list(built)[:LANGUAGES], *list(starred)[:LANGUAGES]] if built and starred else [])
    return OwnRepos(
        len(repos),
        tuple(name for name, _ in repos[:EXAMPLES]),
        tuple(Contrast(name, built.get(name, 0.0), starred.get(name, 0.0)) for name in compared),
    )

"""A few repos side by side, with what the people who starred them chose."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from catalog.models import Repo, Star, Starrer
from catalog.shown import note_shown
from librarian.search.forms import BadQuery, query_from
from librarian.search.index import catch_up
from librarian.search.query import MAX_ANCHORS
from librarian.search.results import load, resolve
from recommender import serving
from recommender.picks import NoModel, Visitor

COMPANIONS = 3


@dataclass(frozen=True)
class Column:
    """People are those of this site's corpus."""

    repo: Repo  # With its fingerprint loaded.
    starrers: int
    only: int  # Those who starred none of the others.
    latest: int  # Those who starred several, and this one after the rest.
    also_starred: list[Repo]


@dataclass(frozen=True)
class Comparison:
    columns: list[Column]
    people: int  # Who starred any of them.
    notes: tuple[str, ...]

    @property
    def knows_who_came_last(self) -> bool:
        return any(column.latest for column in self.columns)


def names_in(typed: str) -> tuple[str, ...]:
    """Of a list with commas, spaces or "vs" between them. Raises BadQuery."""
    return query_from({"compare": re.sub(r"\s(?:vs\.?|versus)\s", " ", typed, flags=re.IGNORECASE)}).compare


def compare(names: Sequence[str], visitor: Visitor = Visitor()) -> Comparison:
    """A name that no repo has is left out, with a note. Raises BadQuery."""
    if not 2 <= len(names) <= MAX_ANCHORS:
        raise BadQuery(f"Name two to {MAX_ANCHORS} repos to compare.")
    catch_up()
    found = {name: resolve(name) for name in names}
    repos = list(dict.fromkeys(filter(None, found.values())))
    notes = tuple(f"No repo here is called “{name}”." for name, repo in found.items() if not repo)
    note_shown((repo.pk for repo in repos), to=visitor.starrer)
    people = _stars_by_person(repos)
    starrers = Counter(pk for stars in people for pk in stars)
    only = Counter(pk for stars in people if len(stars) == 1 for pk in stars)
    latest = Counter(map(_latest, people))
    columns = [
        Column(repo, starrers[repo.pk], only[repo.pk], latest[repo.pk], _also_starred(repo, repos, visitor))
        for repo in repos
    ]
    return Comparison(columns, len(people), notes)


Stars = dict[int, tuple[datetime | None, bool]]  # By repo: when, and whether that is exact.


def _stars_by_person(repos: list[Repo]) -> list[Stars]:
    people: dict[int, Stars] = defaultdict(dict)
    stars = Star.objects.filter(repo__in=repos, starrer__in=Starrer.objects.corpus())
    for starrer, repo, when, exact in stars.values_list("starrer", "repo", "starred_at", "exact"):
        people[starrer][repo] = (when, exact)
    return list(people.values())


def _latest(stars: Stars) -> int | None:
    """The repo that is known to have come last. A date that is not exact is only a bound: the star may be older."""
    dated = sorted((when, exact, repo) for repo, (when, exact) in stars.items() if when)
    if len(dated) < max(len(stars), 2):
        return None
    when, exact, repo = dated[-1]
    return repo if exact and when > dated[-2][0] else None


def _also_starred(repo: Repo, compared: list[Repo], visitor: Visitor) -> list[Repo]:
    try:
        together = serving.space.starred_together(repo, 3 * COMPANIONS, without=[each.pk for each in compared])
    except NoModel:
        return []
    return load([each.pk for each in together], visitor)[:COMPANIONS]

"""The map: somebody's stars and picks in the trained space, with a region for each interest."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
from django.core.cache import cache

from catalog.models import Repo
from librarian.dossier.facts import interests_of
from librarian.dossier.stars import fame_of
from recommender import shelves, space
from recommender.interests import CACHE_SECONDS, latest_stars
from recommender.picks import Options, Visitor

STARS, PICKS = 300, 24
MIN_REGION = 12
MARGIN = np.array([6, 8])  # Like every coordinate here, in per cent of the map's width and height.


@dataclass(frozen=True)
class Place:
    repo: Repo
    x: float
    y: float
    region: int | None  # Which interest. A pick belongs to none.
    note: str
    pick: bool


@dataclass(frozen=True)
class Region:
    terms: list[str]  # Of its name.
    x: float
    y: float
    places: list[Place]


@dataclass(frozen=True)
class Atlas:
    places: list[Place]  # In the order in which they get their names printed, as there is room.
    regions: list[Region]
    stars: int
    picks: int
    radius: float  # Of the land around each star.


def atlas_of(visitor: Visitor) -> Atlas | None:
    """None if there is no star to show. Raises NoModel."""
    theirs = interests_of(visitor)
    groups = [each.repo_ids for each in theirs] or [tuple(set(latest_stars(visitor, STARS)) - visitor.ignored)]
    group_of = _best_known(groups)
    repos = Repo.objects.showable().select_related("fingerprint").in_bulk(group_of)
    stars = [repos[pk] for pk in group_of if pk in repos]
    if not stars:
        return None
    picks = shelves.shelf(visitor, Options(limit=PICKS)).picks
    vectors = space.vectors([repo.pk for repo in [*stars, *(pick.repo for pick in picks)]])
    labels = np.array([group_of[repo.pk] for repo in stars])
    nearest = (vectors[len(stars) :] @ vectors[: len(stars)].T).argmax(axis=1)
    points = (MARGIN + _layout(vectors, np.r_[labels, labels[nearest]]) * (100 - 2 * MARGIN)).round(2).tolist()

    starred = [
        Place(repo, x, y, label if theirs else None, f"Starred · {theirs[label].name}" if theirs else "Starred", False)
        for repo, label, (x, y) in zip(stars, labels.tolist(), points, strict=False)
    ]
    picked = [
        Place(pick.repo, x, y, None, f"A pick. {pick.reasons[0]}." if pick.reasons else "A pick.", True)
        for pick, (x, y) in zip(picks, points[len(stars) :], strict=True)
    ]
    regions = [_region(each.name, [p for p in starred if p.region == number]) for number, each in enumerate(theirs)]
    return Atlas([*picked, *starred], regions, len(starred), len(picked), round(min(7, 55 / len(points) ** 0.5), 1))


def _best_known(groups: Sequence[Sequence[int]]) -> dict[int, int]:
    """The stars to show, the best known first, each with its group. A group's share of them follows its size."""
    fame, chosen = fame_of([repo for group in groups for repo in group]), {}
    for number, group in enumerate(filter(None, groups)):
        room = max(MIN_REGION, STARS * len(group) // len(fame))
        chosen |= dict.fromkeys(sorted(group, key=lambda repo: -fame[repo])[:room], number)
    return dict(sorted(chosen.items(), key=lambda item: -fame[item[0]]))


def _layout(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The cache holds only coordinates, which say nothing of anybody's stars."""
    from librarian.dossier.projection import project

    key = "atlas:" + sha256(vectors.tobytes() + labels.tobytes()).hexdigest()
    return np.asarray(cache.get_or_set(key, lambda: project(vectors, labels), CACHE_SECONDS))


def _region(name: str, places: list[Place]) -> Region:
    x, y = np.median([(place.x, place.y) for place in places] or [(50, 50)], axis=0).round(2).tolist()
    return Region(name.split(" · "), min(max(x, 14), 86), y, places)

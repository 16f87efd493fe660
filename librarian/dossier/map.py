"""The map: somebody's stars and picks by subject, with a region for each interest."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
from django.core.cache import cache

from catalog.models import Repo
from librarian.dossier.stars import fame_of
from recommender import serving
from recommender.picks import Interest, Options, Visitor

STARS, PICKS = 300, 24
MIN_REGION = 12
MAGNITUDES = (0.12, 0.45)  # The shares of the stars that are of the first, and of the first two.
MARGIN = np.array([4, 6])  # Like every coordinate here, in per cent of the map's width and height.


@dataclass(frozen=True)
class Place:
    repo: Repo
    x: float
    y: float
    region: int | None  # Which interest. A pick belongs to none.
    note: str
    magnitude: int  # As of a star in the sky: 1 for the best known, up to 3. A pick has 0.


@dataclass(frozen=True)
class Region:
    number: int
    terms: list[str]  # Of its name.
    x: float
    y: float
    places: list[Place]


@dataclass(frozen=True)
class TasteMap:
    places: list[Place]  # In the order in which they get their names printed, as there is room.
    regions: list[Region]
    stars: int
    picks: int
    radius: float  # Of the land around each star.


def taste_map_of(visitor: Visitor, theirs: Sequence[Interest]) -> TasteMap | None:
    """None if there is too little to draw. Raises NoModel."""
    groups = [each.repo_ids for each in theirs]
    groups = groups or [
        tuple(repo for repo in serving.interests.latest_stars(visitor, STARS) if repo not in visitor.ignored)
    ]
    group_of = _best_known(groups)
    repos = Repo.objects.showable().select_related("fingerprint").in_bulk(group_of)
    stars = [repos[pk] for pk in group_of if pk in repos]
    picks = serving.shelves.shelf(visitor, Options(limit=PICKS)).picks if stars else []
    if len(stars) + len(picks) < 2:
        return None
    vectors = serving.space.subjects([repo.pk for repo in [*stars, *(pick.repo for pick in picks)]])
    labels = np.array([group_of[repo.pk] for repo in stars])
    nearest = (vectors[len(stars) :] @ vectors[: len(stars)].T).argmax(axis=1)
    points, centres = _layout(vectors, np.r_[labels, labels[nearest]])

    places = [
        Place(pick.repo, x, y, None, f"A pick. {pick.reasons[0]}." if pick.reasons else "A pick.", 0)
        for pick, (x, y) in zip(picks, points[len(stars) :], strict=True)
    ]
    for rank, (repo, (x, y)) in enumerate(zip(stars, points, strict=False)):
        region = group_of[repo.pk] if theirs else None
        note = "Starred." if region is None else f"Starred, in {theirs[region].name}."
        places.append(Place(repo, x, y, region, note, 1 + bisect(MAGNITUDES, rank / len(stars))))
    regions = [
        Region(number, theirs[number].name.split(" · "), x, y, [place for place in places if place.region == number])
        for number, (x, y) in zip(sorted(set(labels.tolist())) if theirs else [], centres, strict=False)
    ]
    return TasteMap(places, regions, len(stars), len(picks), round(min(7, 58 / len(points) ** 0.5), 1))


def _best_known(groups: Sequence[Sequence[int]]) -> dict[int, int]:
    """The stars to show, the best known first, each with its group. A group's share of them follows its size."""
    fame = fame_of([repo for group in groups for repo in group])
    chosen: dict[int, int] = {}
    for number, group in enumerate(filter(None, groups)):
        room = max(MIN_REGION, STARS * len(group) // len(fame))
        chosen |= dict.fromkeys(sorted(group, key=lambda repo: -fame[repo])[:room], number)
    return dict(sorted(chosen.items(), key=lambda item: -fame[item[0]]))


def _layout(vectors: np.ndarray, labels: np.ndarray) -> list[list[list[float]]]:
    """The cache holds only coordinates, which say nothing of anybody's stars."""
    from librarian.dossier.projection import project

    key = "taste_map:" + sha256(vectors.tobytes() + labels.tobytes()).hexdigest()
    layout = cache.get_or_set(key, lambda: project(vectors, labels), serving.interests.CACHE_SECONDS) or ()
    return [(MARGIN + places * (100 - 2 * MARGIN)).round(2).tolist() for places in layout]

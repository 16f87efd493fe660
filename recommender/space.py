"""The trained space, for search, the dossier and repo pages. The engine is imported on first use."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from catalog.filters import RepoFilter
from catalog.models import Repo
from recommender.picks import Visitor

if TYPE_CHECKING:
    from recommender.engine.seeker import Seeker
    from recommender.serving import Served


def vectors(repo_ids: Sequence[int]) -> np.ndarray:
    """[repo_ids, dimensions], of length 1; zeros for an id that no repo has."""
    from recommender.engine.arrays import Groups

    served = _served()
    profiles = served.profiles(repo_ids, most=len(repo_ids))
    placed = served.upstream.towers.place(profiles.content, profiles.slot)
    return np.pad(placed, ((0, 1), (0, 0)))[Groups.of(profiles.id).first(np.array(repo_ids))]


def taste(visitor: Visitor) -> np.ndarray:
    served = _served()
    return served.seeker(served.history(visitor)).query


def corpus_stars(repo_ids: Sequence[int]) -> np.ndarray:
    snapshot = _served().snapshot
    rows = snapshot.by_id.first(np.array(repo_ids))
    return np.where(rows >= 0, snapshot.count[rows], 0).astype(int)


def nearest(
    vector: np.ndarray, limit: int, only: RepoFilter = RepoFilter(), without: Collection[int] = ()
) -> list[int]:
    served = _served()
    allowed = served.snapshot.showable & ~served.snapshot.doubtful & (served.passing(only.q()) if only else True)
    allowed[served.rows(without)] = allowed[served.withdrawn()] = False
    return served.snapshot.repos.id[served.index(served.snapshot, vector.astype(np.float32), limit, allowed)].tolist()


def similar(repo: Repo, limit: int, without: Collection[int] = ()) -> list[Repo]:
    from recommender.engine import neighbours

    seeker = _at(repo, without)
    return _repos(seeker, neighbours.similar(seeker, limit))


def does_similar(repo: Repo, limit: int, without: Collection[int] = ()) -> list[Repo]:
    from recommender.engine import neighbours

    seeker = _at(repo, without)
    return _repos(seeker, neighbours.similar(seeker, limit, together=0))


def starred_together(repo: Repo, limit: int, without: Collection[int] = ()) -> list[Repo]:
    from recommender.engine import neighbours

    seeker = _at(repo, without)
    return _repos(seeker, neighbours.starred_together(seeker, limit))


def _served() -> "Served":
    from recommender import serving

    return serving.served()


def _at(repo: Repo, without: Collection[int]) -> "Seeker":
    served = _served()
    return served.seeker(served.history(Visitor(liked=(repo.pk,), hidden=frozenset(without))))


def _repos(seeker: "Seeker", rows: np.ndarray) -> list[Repo]:
    ids = seeker.snapshot.repos.id[rows].tolist()
    found = Repo.objects.showable().select_related("fingerprint").in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]

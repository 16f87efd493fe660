"""The trained space, for search, the dossier and repo pages."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from catalog.filters import RepoFilter
from catalog.models import Repo
from recommender.engine.arrays import Groups
from recommender.engine.models.embeddings import EncodedRepos
from recommender.engine.ranking import neighbours
from recommender.engine.retrieval.context import QueryContext
from recommender.picks import Visitor
from recommender.serving import current


def vectors(repo_ids: Sequence[int]) -> np.ndarray:
    """[repo_ids, dimensions], of length 1; zeros for an id that no repo has."""
    served = current.served()
    return _by_id(served, repo_ids, served.retrieval.towers.place)


def subjects(repo_ids: Sequence[int]) -> np.ndarray:
    """Likewise, what they are about: from their text and the graph, whoever stars them."""
    served = current.served()
    return _by_id(served, repo_ids, served.retrieval.subjects_of)


def _by_id(served: current.Served, repo_ids: Sequence[int], place: Callable[[EncodedRepos], np.ndarray]) -> np.ndarray:
    repos = served.encode(repo_ids, most=len(repo_ids))
    return np.pad(place(repos), ((0, 1), (0, 0)))[Groups.of(repos.id).first(np.array(repo_ids))]


def taste(visitor: Visitor) -> np.ndarray:
    served = current.served()
    return served.context(served.history(visitor)).query


def corpus_stars(repo_ids: Sequence[int]) -> np.ndarray:
    snapshot = current.served().snapshot
    rows = snapshot.by_id.first(np.array(repo_ids))
    return np.where(rows >= 0, snapshot.count[rows], 0).astype(int)


def nearest(
    vector: np.ndarray, limit: int, only: RepoFilter = RepoFilter(), without: Collection[int] = ()
) -> list[int]:
    served = current.served()
    allowed = served.snapshot.promoted & (served.passing(only.q()) if only else True)
    allowed[served.rows(without)] = allowed[served.withdrawn()] = False
    return served.snapshot.repos.id[served.index(served.snapshot, vector.astype(np.float32), limit, allowed)].tolist()


def similar(repo: Repo, limit: int, without: Collection[int] = (), visitor: Visitor = Visitor()) -> list[Repo]:
    context = _at(repo, without, visitor)
    return _repos(context, neighbours.similar(context, limit))


def does_similar(repo: Repo, limit: int, without: Collection[int] = (), visitor: Visitor = Visitor()) -> list[Repo]:
    context = _at(repo, without, visitor)
    return _repos(context, neighbours.same_purpose(context, limit))


def starred_together(repo: Repo, limit: int, without: Collection[int] = (), visitor: Visitor = Visitor()) -> list[Repo]:
    context = _at(repo, without, visitor)
    return _repos(context, neighbours.starred_together(context, limit))


def _at(repo: Repo, without: Collection[int], visitor: Visitor) -> QueryContext:
    served = current.served()
    hidden = frozenset([*without, *visitor.dismissed])
    return served.context(
        served.history(replace(visitor, starrer=None, liked=(repo.pk,), seeds=(), ignored=frozenset(), hidden=hidden))
    )


def _repos(context: QueryContext, rows: np.ndarray) -> list[Repo]:
    ids = context.snapshot.repos.id[rows].tolist()
    found = Repo.objects.showable().select_related("fingerprint").in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]

"""The served version and its snapshot in this process, and visitors turned into the engine's histories."""

import gc
import logging
import threading
from collections.abc import Collection, Sequence
from copy import copy
from functools import partial
from typing import Self

import numpy as np
from django.db import transaction
from django.db.models import F, Q

from catalog.jobs.locks import lock
from catalog.models import Repo, Star
from recommender.engine.arrays import Groups
from recommender.engine.data.corpus import oldest_first
from recommender.engine.models.embeddings import Embeddings, EncodedRepos
from recommender.engine.retrieval.context import Nearest, QueryContext, Retrieval, nearest_in_memory
from recommender.engine.retrieval.history import LIKED, MAX_OWN, SEED, STARRED, History
from recommender.engine.retrieval.snapshot import load_snapshot
from recommender.models import ModelVersion, Snapshot
from recommender.picks import NoModel, Visitor
from recommender.serving.subjects import Subjects
from recommender.versions import bulk, loading, snapshots, storage, vectors, weights

logger = logging.getLogger(__name__)

MAX_UNINDEXED = 1000  # Of a history's repos that the snapshot lacks, how many of the latest are read from the database.


class Served:
    def __init__(self, row: Snapshot) -> None:
        self.row = row
        model, self.snapshot = weights.load(row.version), load_snapshot(storage.fetch(row))
        self.ranker, self.retrieval = model.ranker, Retrieval(model.towers, model.factors, self.snapshot, model.sources)
        self.index: Nearest = partial(vectors.nearest, row.vector_table)
        self.subjects = Subjects(self.snapshot, model.towers.inputs)

    def in_memory(self) -> Self:
        """For bulk scoring: it scans the vectors itself, and so outlives its table if the version is switched."""
        alone = copy(self)
        alone.index = nearest_in_memory
        return alone

    def context(self, history: History, only: np.ndarray | None = None) -> QueryContext:
        return QueryContext(self.retrieval, history, only, self.index)

    def rows(self, ids: Collection[int] | np.ndarray) -> np.ndarray:
        """Of those that the snapshot has."""
        rows = self.snapshot.by_id.first(np.array(ids if isinstance(ids, np.ndarray) else list(ids), np.int64))
        return rows[rows >= 0]

    def encode(self, ids: Sequence[int] | np.ndarray, most: int = MAX_UNINDEXED) -> EncodedRepos:
        """In the order given. A repo that the snapshot lacks is read from the catalogue, and counts by its content."""
        ids = np.asarray(ids, np.int32)
        rows = self.snapshot.by_id.first(ids)
        repos = self.snapshot.repos
        if self.snapshot.has_text:  # What was only a name there may have been fetched since.
            rows[(rows >= 0) & (repos.text[rows] == 0) & (repos.node[rows] < 0)] = -1
        found = self.snapshot.encode(rows[rows >= 0])
        if len(found) == len(ids):
            return found
        inputs = self.retrieval.towers.inputs
        unindexed, texts = loading.load_repos(ids[rows < 0][-most:].tolist(), self.row.version.sample, inputs.encoding)
        found += Embeddings(inputs.projection.apply(texts), self.snapshot.embeddings.nodes).encode(unindexed)
        places = Groups.of(found.id).first(ids)
        return found[places[places >= 0]]

    def history(self, visitor: Visitor) -> History:
        starrer, login = visitor.starrer, loading.hashed(visitor.starrer.login if visitor.starrer else "")
        starred = loading.read_stars(Star.objects.filter(starrer=starrer.pk if starrer else 0))
        ids, days, exact = starred["repo"], starred["day"], starred["exact"]
        liked = [pk for pk in dict.fromkeys((*visitor.seeds, *visitor.liked)) if pk not in ids]
        stars = self.encode(np.r_[ids[np.argsort(np.nan_to_num(days))], liked])
        place = Groups.of(np.r_[ids, liked].astype(np.int32)).first(stars.id)
        # What they liked comes after their latest star, a moment apart. Without stars it is a list with no dates.
        moments = np.fmax(self.snapshot.now - 1, np.nanmax(days, initial=0)) + np.arange(1, len(liked) + 1) / 256
        days, exact = (
            np.r_[days, moments][place].astype(np.float32),
            np.r_[exact, np.full(len(liked), bool(len(ids)))][place],
        )
        kind = np.select([place < len(ids), np.isin(stars.id, visitor.liked)], [STARRED, LIKED], SEED)
        order = oldest_first(days, login, stars.owner, stars.name)
        own = Repo.objects.showable().filter(owner=starrer.login.lower()) if starrer else Repo.objects.none()
        own_ids = list(
            own.order_by(F("created_at").desc(nulls_last=True), "full_name").values_list("pk", flat=True)[:MAX_OWN]
        )
        person = int(self.snapshot.people.first(np.array([starrer.pk if starrer else 0]))[0])
        history = History(stars, days, exact, kind, self.encode(own_ids), login, person, self._off_limits(visitor, ids))
        return history.only(order[~np.isin(stars.id[order], list(visitor.ignored))])

    def _off_limits(self, visitor: Visitor, starred: np.ndarray) -> np.ndarray:
        owners = np.array([loading.hashed(owner) for owner in visitor.muted_owners], np.int64)
        rows = [
            self.rows(starred),
            self.withdrawn(),
            self.rows({*visitor.liked, *visitor.dismissed, *visitor.hidden}),
            self.snapshot.by_owner.members(owners, len(self.snapshot.repos))[0],
            *map(self.subjects.rows, visitor.muted_subjects),
        ]
        if visitor.muted_topics:
            rows.append(np.flatnonzero(self.passing(Q(topics__overlap=sorted(visitor.muted_topics)))))
        return np.concatenate(rows)

    def withdrawn(self) -> np.ndarray:
        """The rows of the repos that are blocked or gone at this moment."""
        return self.rows(bulk.ids(Repo.objects.filter(pk__in=Repo.objects.withdrawn_ids())))

    def passing(self, condition: Q) -> np.ndarray:
        """[repos]"""
        passing = np.zeros(len(self.snapshot.repos), bool)
        passing[self.rows(bulk.ids(Repo.objects.filter(condition)))] = True
        return passing


_served: Served | None = None
_loading = threading.Lock()


def served() -> Served:
    """Asks the database every time, so that a switch needs no restart. While one thread loads, others use the old."""
    global _served
    row = Snapshot.objects.current() or _upgraded()
    if not row:
        raise NoModel("No model is being served yet. Start the site, or run `unstarred train`.")
    if _served and _served.row.key == row.key:
        return _served
    usable = _served if _served and Snapshot.objects.filter(key=_served.row.key).exists() else None
    if not _loading.acquire(blocking=not usable):
        assert usable
        return usable
    try:
        if not _served or _served.row.key != row.key:
            _served = Served(row)
        return _served
    except NoModel as error:
        if not usable:
            raise
        logger.error("%s The last good snapshot is still in use.", error)
        return usable
    finally:
        _loading.release()


def renew() -> None:
    """Makes the served version's snapshot again."""
    if version := ModelVersion.objects.served():
        snapshots.renew(version)


@transaction.atomic
def _upgraded() -> Snapshot | None:
    """An earlier release's snapshot is made again from its model, by the first process that needs one."""
    if Snapshot.objects.outdated():
        lock("outdated snapshot")
        renew()
    return Snapshot.objects.current()


def prepare() -> None:
    """For a process that only serves."""
    gc.freeze()  # Or the collector would now and then hold a request up to walk all that torch has loaded.

"""Which version is served, and keeping its snapshot up to date. The engine is imported on first use."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from math import isnan
from typing import TYPE_CHECKING

from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from catalog.errors import Refusal
from catalog.jobs.locks import lock
from catalog.jobs.progress import Progress
from catalog.sample.store import remove_sample, sample_is_loaded
from recommender import storage
from recommender.models import Feedback, ModelVersion, Report, Snapshot
from recommender.picks import NoModel
from recommender.signals import refreshed

if TYPE_CHECKING:
    from recommender.engine.corpus import Corpus

KEPT = 2  # The one before the newest stays until the next refresh, for the requests that are still using it.
SAMPLE_KEPT_BY = (Feedback, Report)  # That a repo was only shown to somebody is no reason to keep it.


def quietly(text: str, done: int = 0, total: int = 0) -> None:
    """Progress that nobody watches."""


def serve(version: ModelVersion, note: str = "", progress: Progress = quietly, corpus: "Corpus | None" = None) -> None:
    """The last version serves until this one's snapshot and vectors are all in place."""
    if version.sample and not sample_is_loaded():
        raise Refusal(f"{version} was trained on the sample, which real data has replaced.")
    renew(version, progress, corpus)
    with transaction.atomic():
        lock("served version")
        if (last := ModelVersion.objects.served()) and last != version:
            _mark(last, ModelVersion.Status.RETIRED, f"Replaced by version {version.pk}.")
            ModelVersion.objects.update(pinned=Q(pk=version.pk, pk__lt=last.pk))
        _mark(version, ModelVersion.Status.SERVED, note)
    if not version.sample:
        remove_sample(SAMPLE_KEPT_BY)
    settle(progress)


def retire(version: ModelVersion, note: str) -> None:
    if ModelVersion.objects.served() == version:
        raise Refusal(f"{version} is being served. Serve another version first.")
    _mark(version, ModelVersion.Status.RETIRED, note)


def renew(version: ModelVersion, progress: Progress = quietly, corpus: "Corpus | None" = None) -> None:
    """Makes the version a snapshot of the corpus as it is now, unless its latest one already is."""
    from recommender import loading, vectors
    from recommender.engine import files
    from recommender.engine.building import build_snapshot
    from recommender.engine.trust import vetted

    model = files.load_model(storage.fetch(version))
    progress("Reading the corpus")
    corpus = corpus or loading.load_corpus(version.sample)
    digest = files.snapshot_digest(corpus)
    if (latest := version.snapshots.order_by("pk").last()) and latest.digest == digest:
        with suppress(NoModel):
            storage.fetch(latest)
            if latest == Snapshot.objects.current():
                prune()
            return
    progress("Making a snapshot")
    snapshot = build_snapshot(vetted(corpus), model.towers, model.factors)
    row = Snapshot(
        version=version,
        digest=digest,
        now=None if isnan(corpus.now) else date(1970, 1, 1) + timedelta(corpus.now - 1),
        people=int((snapshot.volume > 0).sum()),
        repos=len(corpus.repos),
        stars=len(corpus.stars),
        doubtful=int(snapshot.doubtful.sum()),
        has_text=bool(snapshot.text_width),
    )
    storage.store(row, partial(files.save_snapshot, snapshot))
    progress("Writing the repo vectors")
    with transaction.atomic():
        vectors.write(row.vector_table, snapshot)
        row.save()


def settle(progress: Progress = quietly) -> None:
    """Deletes the snapshots that nothing uses any more, and lets whatever follows the served one catch up."""
    current = Snapshot.objects.current()
    discard(old for old in Snapshot.objects.order_by("-pk")[KEPT:] if old != current)
    storage.delete_abandoned()
    refreshed.send(Snapshot, progress=progress)


def prune() -> None:
    """Deletes all but the served snapshot and one about to be served. They may hold people who have left."""
    current = Snapshot.objects.current()
    served = current.pk if current else 0
    stale = Q(pk__lt=served) | Q(created_at__lt=timezone.now() - storage.ABANDONED_AFTER)
    discard(Snapshot.objects.filter(stale).exclude(pk=served))


def discard(rows: Iterable[Snapshot]) -> None:
    for row in rows:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"DROP TABLE IF EXISTS {row.vector_table}")
            row.delete()
        storage.delete(row)


def _mark(version: ModelVersion, status: ModelVersion.Status, note: str) -> None:
    version.refresh_from_db(fields=["note"])
    version.status, version.note = status, f"{version.note}\n{note}".strip()
    version.save(update_fields=["status", "note"])

"""Each version's status, and deleting the snapshots that nothing uses. None of it needs the engine."""

from collections.abc import Iterable

from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from catalog.errors import Refusal
from catalog.jobs.locks import lock
from catalog.sample.store import sample_is_loaded
from recommender.models import ModelVersion, Snapshot
from recommender.versions import storage

KEPT = 2  # The one before the newest stays until the next refresh, for the requests that are still using it.


@transaction.atomic
def switch(version: ModelVersion, note: str) -> None:
    lock("served version")
    if (last := ModelVersion.objects.served()) and last != version:
        _mark(last, ModelVersion.Status.RETIRED, f"Replaced by version {version.pk}.")
        ModelVersion.objects.update(pinned=Q(pk=version.pk, pk__lt=last.pk))
    _mark(version, ModelVersion.Status.SERVED, note)


def require_servable(version: ModelVersion) -> None:
    if version.sample and not sample_is_loaded():
        raise Refusal(f"{version} was trained on the sample, which real data has replaced.")


def retire(version: ModelVersion, note: str) -> None:
    if ModelVersion.objects.served() == version:
        raise Refusal(f"{version} is being served. Serve another version first.")
    _mark(version, ModelVersion.Status.RETIRED, note)


def prune_snapshots() -> None:
    """Deletes the snapshots that nothing uses any more."""
    current = Snapshot.objects.current()
    discard(old for old in Snapshot.objects.order_by("-pk")[KEPT:] if old != current)
    storage.delete_abandoned()


def keep_only_served() -> None:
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
    version.status = status
    if note:
        version.note = f"{version.note}\n{timezone.localdate()}: {note}".strip()
    version.save(update_fields=["status", "note"])

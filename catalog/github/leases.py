"""Hands each piece of work to one worker. A lease runs out by itself if its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from catalog.models import CrawlTask, StarList

Work = TypeVar("Work", StarList, CrawlTask)
LEASE = timedelta(seconds=90)


@contextmanager
def lease(work: QuerySet[Work]) -> Iterator[Work | None]:
    """Yield the first row that nobody else holds, or None."""
    with transaction.atomic():
        row = work.filter(leased_until__lte=Now()).select_for_update(skip_locked=True, of=["self"]).first()
        if row:
            row.leased_until = timezone.now() + LEASE
            row.save(update_fields=["leased_until"])
    try:
        yield row
    finally:
        if row:
            work.model.objects.filter(pk=row.pk, leased_until=row.leased_until).update(leased_until=Now())

from typing import Any

from django.core.management.base import BaseCommand

from accounts.syncing import lookup, sync
from catalog import jobs


class Command(BaseCommand):
    help = (
        "Queue the sync of every account that is due, or that was interrupted, unfinished look-ups and privacy checks."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        with jobs.running("sync") as progress:
            progress(f"Syncs queued: {sync.queue(sync.due())}. Look-ups resumed: {lookup.resume()}.")
            sync.queue_checks()

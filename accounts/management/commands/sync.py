from typing import Any

from django.core.management.base import BaseCommand

from accounts import sync
from catalog import jobs


class Command(BaseCommand):
    help = "Queue the sync of every account that is due, or that was interrupted."

    def handle(self, *args: Any, **options: Any) -> None:
        with jobs.running("sync") as progress:
            progress(f"Syncs queued: {sync.queue(sync.due())}.")

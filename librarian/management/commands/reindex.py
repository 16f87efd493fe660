from typing import Any

from django.core.management.base import BaseCommand

from catalog import jobs
from librarian.models import Entry, SearchVector
from librarian.search import index


class Command(BaseCommand):
    help = "Renew the search index, as every refresh does."

    def handle(self, *args: Any, **options: Any) -> str:
        with jobs.running("reindex") as progress:
            index.renew(progress)
        return f"{Entry.objects.count():,} repos are indexed by words, and {SearchVector.objects.count():,} by meaning."

from typing import Any

from django.core.management import BaseCommand

import accounts.tidy
import catalog.tidy
import librarian.tidy
import recommender.feedback.tidy
import unstarred_site.api.tidy
import unstarred_site.operations.tidy
from catalog import jobs

# From the top layer down, since a row that goes may leave one below it unused.
STEPS = {
    "the site": unstarred_site.operations.tidy.tidy,
    "the API": unstarred_site.api.tidy.tidy,
    "the librarian": librarian.tidy.tidy,
    "the recommender": recommender.feedback.tidy.tidy,
    "the accounts": accounts.tidy.tidy,
    "the catalogue": catalog.tidy.tidy,
}


class Command(BaseCommand):
    help = "Prune every app's old rows."

    def handle(self, **options: Any) -> None:
        with jobs.running("tidy") as progress:
            for name, tidy in STEPS.items():
                progress(f"Tidying {name}")
                tidy()

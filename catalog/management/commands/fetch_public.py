from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from catalog import jobs
from catalog.public.fetching import fetch


class Command(BaseCommand):
    help = "Download the co-star graph if it is missing, and any new trending lists."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--if-due", action="store_true", help="leave a source that was tried lately")

    def handle(self, *args: Any, if_due: bool, **options: Any) -> None:
        with jobs.running("fetch_public") as progress:
            progress(summary := fetch(progress, if_due))
        self.stdout.write(summary)

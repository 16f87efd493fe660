from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from catalog.crawl.job import crawl


class Command(BaseCommand):
    help = "Find active starrers on GitHub and read their stars. Several of these at once share the work."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--minutes", type=float, default=settings.CRAWL_MINUTES or 20, help="stop after this long")

    def handle(self, *args: Any, minutes: float, **options: Any) -> None:
        self.stdout.write(crawl(minutes))

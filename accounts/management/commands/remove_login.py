from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from accounts.lookup import parse_login
from catalog import jobs
from catalog.github.starrers import remove


class Command(BaseCommand):
    help = "Delete people's stars, and keep them out of the crawl and of look-ups."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("logins", nargs="+", metavar="LOGIN")

    def handle(self, *args: Any, logins: list[str], **options: Any) -> None:
        for login in [parse_login(text) for text in logins]:
            self.stdout.write(f"Removed {remove(login)}.")
        jobs.start("refresh", again=True)

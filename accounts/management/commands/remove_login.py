from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from accounts.deletion import removable_login, remove_login


class Command(BaseCommand):
    help = "Delete people's stars, and keep them out of the crawl and of look-ups."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("logins", nargs="+", metavar="LOGIN")

    def handle(self, *args: Any, logins: list[str], **options: Any) -> None:
        for login in [removable_login(text) for text in logins]:
            self.stdout.write(f"Removed {remove_login(login)}.")

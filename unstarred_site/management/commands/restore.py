from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from unstarred_site.operations.backup import restore


class Command(BaseCommand):
    help = "Load a file that `backup` made. Stop the site first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="Discard the data that is there now.")

    def handle(self, file: Path, replace: bool, **options: Any) -> str:
        restore(file, replace=replace)
        return f"Restored {file}."

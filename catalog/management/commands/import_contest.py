from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from catalog import jobs
from catalog.importing.contest import import_contest


class Command(BaseCommand):
    help = "Add the watches and repos of GitHub's 2009 contest."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="with data.txt and repos.txt, and perhaps lang.txt and test.txt")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:

        with jobs.running("import_contest") as progress:
            imported = import_contest(folder, progress)
        self.stdout.write(str(imported))

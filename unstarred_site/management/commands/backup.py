from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from catalog import jobs
from catalog.errors import Refusal
from unstarred_site.operations.backup import backup


class Command(BaseCommand):
    help = "Save the database, the model files and the secret key in one zip file. The site may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> str:
        if not file.parent.is_dir():
            raise Refusal(f"There is no folder {file.parent}.")
        with jobs.running("backup") as progress:
            backup(file, progress)
        return f"Saved {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds personal data and the secret key."

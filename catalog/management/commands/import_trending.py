from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from catalog import jobs
from catalog.models import Repo
from catalog.public.takeovers import undo_takeovers
from catalog.public.trending import import_trending


class Command(BaseCommand):
    help = "Add those of GitHub's daily trending lists that aren't here yet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a tarball or a folder with archive/")
        parser.add_argument("--before", type=_day, metavar="DATE", help="leave out this day and later ones")

    def handle(self, *args: Any, path: Path, before: date | None, **options: Any) -> None:
        with jobs.running("import_trending") as progress:
            added = import_trending(path, progress, before)
            undo_takeovers(Repo.objects.all())
        self.stdout.write(str(added))


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"write the date like 2026-03-01, not {text}") from None

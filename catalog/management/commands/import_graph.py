from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from catalog import jobs
from catalog.models import Repo
from catalog.public.graph import import_graph
from catalog.public.takeovers import undo_takeovers


class Command(BaseCommand):
    help = "Add the co-star graph of Map of GitHub, in the place of any earlier one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a folder or a tarball with v2/")

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        with jobs.running("import_graph") as progress:
            summary = import_graph(path, progress)
            undo_takeovers(Repo.objects.all())
        self.stdout.write(summary)

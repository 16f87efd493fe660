from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from catalog import jobs
from librarian.search import index
from recommender.versions import scorecard, training


class Command(BaseCommand):
    help = "Train, evaluate and register a version, and serve it if it passes the gate."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--activate", action="store_true", help="Serve it whatever its figures.")
        parser.add_argument("--seed", type=int, default=0, choices=range(2**16), metavar="N")

    def handle(self, *args: Any, activate: bool, seed: int, **options: Any) -> None:
        with jobs.running("train") as progress:
            version = training.train(progress, activate, training.Config(seed=seed))
            index.renew(progress)
        if version.metrics:
            self.stdout.write(scorecard.summary(version.metrics) + "\n\n")
        self.stdout.write(f"{version} is {version.status}. {version.note}".strip())

from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from catalog import jobs
from catalog.errors import Refusal
from recommender.models import ModelVersion
from recommender.versions import scorecard, training


class Command(BaseCommand):
    help = "Print the full report on a version's recipe, with baselines, controls and sources, and store it there."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--model", type=int, metavar="VERSION", help="By default the served one, else the latest.")
        parser.add_argument(
            "--split",
            choices=["window", "percentile"],
            default="window",
            help="The last 30 days (random stars, without dates), or all after the 80th-percentile time.",
        )

    def handle(self, *args: Any, model: int | None, split: str, **options: Any) -> None:
        real = ModelVersion.objects.filter(sample=False).order_by("pk")
        version = real.filter(pk=model).first() if model else real.served() or real.last()
        if not version:
            raise Refusal(f"No version{f' {model}' if model else ''} was trained on real stars. Run `unstarred train`.")
        with jobs.running("evaluate") as progress:
            report = training.evaluate(version, split == "percentile", progress)
        self.stdout.write(f"{version}\n{scorecard.full(report)}")

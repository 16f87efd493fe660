from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from unstarred_site.operations import schedule
from unstarred_site.services import workers
from unstarred_site.services.secret import require_shared_secret


class Command(BaseCommand):
    help = "Run only one queue's workers. They exit if they stall, so run them under something that restarts them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=workers.QUEUES, help="fast: visitors' syncs. slow: scheduled jobs.")

    def handle(self, queue: str, **options: Any) -> None:
        require_shared_secret()
        if queue == "slow":
            schedule.begin()
        workers.work(queue)

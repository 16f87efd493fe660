from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from catalog import jobs
from catalog.errors import Refusal
from librarian.claude import budget, client
from librarian.fingerprints import run
from librarian.models import Batch, Role


class Command(BaseCommand):
    help = "Have Claude fingerprint READMEs: collect the batches that have ended, and send the next."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="Print the expected cost and send nothing.")
        parser.add_argument("--limit", type=int, help="Take at most this many READMEs.")

    def handle(self, *args: Any, dry_run: bool, limit: int | None, **options: Any) -> str:
        if limit is not None and limit < 1:
            raise Refusal("--limit must be at least 1.")
        if dry_run:
            estimate = run.estimate(limit)
            return (
                f"{estimate.readmes:,} READMEs are waiting. In batches, {settings.CLAUDE_FINGERPRINT_MODEL} would "
                f"read them for about ${estimate.expected:.4f}, and at most ${estimate.most:.4f}. {_left()}"
            )
        if reason := client.why_not():
            return f"{reason} Cards show GitHub's descriptions instead of fingerprints."
        with jobs.running("fingerprint") as progress:
            states = run.fingerprint(progress, limit)
        counts = ", ".join(f"{count:,} {state}" for state, count in sorted(states.items())) or "nothing new"
        return f"READMEs: {counts}. Open batches: {Batch.objects.count()}. {_left()}"


def _left() -> str:
    return f"${max(budget.remaining(Role.FINGERPRINT)[0], 0):.2f} is left for fingerprints today."

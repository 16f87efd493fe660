from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from catalog import jobs
from catalog.errors import Refusal
from catalog.uploads import match_uploads
from librarian.search import index
from recommender.models import ModelVersion, Snapshot
from recommender.versions import snapshots, training


class Command(BaseCommand):
    help = "Make new stars and repos recommendable without training, and queue training when it is due."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--serve", type=int, metavar="VERSION", help="Switch to this version.")
        parser.add_argument("--note", default="", help="Why, to keep with that version.")

    def handle(self, *args: Any, serve: int | None, note: str, **options: Any) -> None:
        with jobs.running("refresh") as progress:
            match_uploads()
            if serve is None:
                training.refresh(progress)
            elif version := ModelVersion.objects.filter(pk=serve).first():
                snapshots.serve(version, note, progress)
            else:
                raise Refusal(f"There is no version {serve}.")
            index.renew(progress)
        if now := Snapshot.objects.current():
            self.stdout.write(
                f"{now.version} serves {now.repos:,} repos, from {now.stars:,} stars by {now.people:,} people."
            )
            if now.doubtful:
                self.stdout.write(
                    f"{now.doubtful:,} of them are not promoted: unvouched for, or copies of well-known repos."
                )

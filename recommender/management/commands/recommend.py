from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from tqdm import tqdm

from catalog.errors import Refusal
from catalog.output import replacing
from recommender.picks import MAX_DEPTH, Options, Visitor
from recommender.serving import batch, current, shelves


class Command(BaseCommand):
    help = "Write the default shelf of one person, of a list of people, or of everybody in the corpus."

    def add_arguments(self, parser: CommandParser) -> None:
        who = parser.add_mutually_exclusive_group(required=True)
        who.add_argument("--all", action="store_true")
        who.add_argument("--user", metavar="LOGIN")
        who.add_argument("--users-from", type=Path, metavar="FILE", help="One login a line, or a `user` column.")
        parser.add_argument("--top", type=int, default=Options.limit, metavar="N", help=f"At most {MAX_DEPTH}.")
        parser.add_argument("--output", type=Path, metavar="FILE")
        parser.add_argument("--format", choices=batch.FORMATS, help="By default JSON for a .json file, else CSV.")
        parser.add_argument("--why", action="store_true", help="Give reasons for many people too, which is slower.")

    def handle(self, *args: Any, user: str | None, top: int, output: Path | None, **options: Any) -> None:
        if not 1 <= top <= MAX_DEPTH:
            raise Refusal(f"--top must be from 1 to {MAX_DEPTH}.")
        if output and not output.parent.is_dir():
            raise Refusal(f"There is no folder {output.parent}.")
        current.prepare()
        served = current.served()
        people = batch.chosen_people(user, options["users_from"], served.row.version.sample)
        if served.row.version.sample:
            self.stderr.write("These picks come from the sample model. Import real stars and train for real ones.")
        if len(people) > 1:
            served = served.in_memory()
        why = options["why"] or user is not None
        picked = (
            (person, shelves.shelf_from(served, Visitor(person), Options(top), why).picks)
            for person in tqdm(people, unit=" people", disable=None, leave=False)
        )
        write = batch.FORMATS[options["format"] or ("json" if output and output.suffix == ".json" else "csv")]
        if not output:
            self.stdout.ending = ""
            return write(picked, self.stdout)  # type: ignore[arg-type]
        with replacing(output) as draft, draft.open("w", encoding="utf-8") as file:
            write(picked, file)
        return None

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from catalog import jobs
from catalog.importing.stars import Options, import_stars


def field_and_column(text: str) -> tuple[str, str]:
    field, equals, column = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as FIELD=NAME, such as user=member")
    return field, column


class Command(BaseCommand):
    help = "Add stars from Parquet, CSV, JSON or JSON Lines. A file with a bad row changes nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, help="a user and a repo on each row, and starred_at if known")
        add("--repos", type=Path, metavar="FILE", help="details of repos: full_name, description, language and so on")
        add(
            "--user",
            default="",
            metavar="LOGIN",
            help="whose stars these are: a saved reply, a bare list, Markdown or HTML",
        )
        add("--github-users", action="store_true", help="the users are GitHub logins: merge them with those people")
        add("--github-ids", action="store_true", help="the ids are GitHub's: an id with a new name is a rename")
        add(
            "--column",
            type=field_and_column,
            action="append",
            default=[],
            metavar="FIELD=NAME",
            help="FIELD= reads none",
        )
        add("--date-order", choices=["dmy", "mdy"], help="how to read 01/02/2024")

    def handle(self, *args: Any, **given: Any) -> None:

        options = Options(
            repos=given["repos"] and Path(given["repos"]),
            user=given["user"],
            github_users=given["github_users"],
            github_ids=given["github_ids"],
            columns=dict(given["column"]),
            date_order=given["date_order"],
        )
        with jobs.running("import_stars") as progress:
            imported = import_stars(given["file"], options, progress)
        self.stdout.write(str(imported))

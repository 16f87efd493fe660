"""What the commands `search`, `similar` and `mcp` share: whose data they see, and how they print."""

import json
import unicodedata
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandParser
from rest_framework.exceptions import AuthenticationFailed
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from accounts.operator import USERNAME
from accounts.syncing.lookup import find_starrer
from catalog.errors import Refusal
from catalog.models import Repo
from librarian.search.query import MAX_RESULTS, Query
from librarian.search.results import search
from recommender import downloads
from recommender.feedback.visitors import visitor_of
from recommender.picks import Visitor
from recommender.templatetags.pages import pitch
from unstarred_site.api.serializers import SearchSerializer
from unstarred_site.api.tokens import BearerToken

PIPE_WIDTH = 1000  # So that a line is whole for grep.


def add_user(parser: CommandParser) -> None:
    parser.add_argument("--user", metavar="LOGIN", help="go by their public stars, and not by your own")


def visitor_for(login: str | None) -> Visitor:
    """Whoever is named, or else the owner of UNSTARRED_TOKEN, or else the operator."""
    if login is not None:
        return Visitor(find_starrer(login))
    if settings.PERSONAL_TOKEN:
        try:
            return visitor_of(BearerToken().authenticate_credentials(settings.PERSONAL_TOKEN)[0])
        except AuthenticationFailed as failure:
            raise Refusal(f"UNSTARRED_TOKEN: {failure.detail}") from None
    operator = User.objects.filter(username=USERNAME, is_active=True).first()
    return visitor_of(operator) if operator else Visitor()


class SearchCommand(BaseCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--limit", type=int, default=10, metavar="N", help=f"at most {MAX_RESULTS}")
        parser.add_argument("--format", choices=["table", "json", "csv"], default="table")
        parser.add_argument("--json", dest="format", action="store_const", const="json", help="the same as the API's")
        add_user(parser)

    def answer(self, query: Query, *, limit: int, user: str | None, **options: Any) -> None:
        if not 1 <= limit <= MAX_RESULTS:
            raise Refusal(f"--limit must be from 1 to {MAX_RESULTS}.")
        found = search(query, visitor_for(user), limit)
        if options["format"] == "json":  # In ASCII, since JSON lets some control codes through otherwise.
            reply = {"results": found.repos, "query": found.query.params(), "notes": found.notes}
            self.stdout.write(json.dumps(SearchSerializer(reply).data, indent=2))
            return
        for note in found.notes if found.repos else [*found.notes, "Nothing matches."]:
            self.stderr.write(printable(note), str)
        if options["format"] == "csv":
            rows = [downloads.row(repo) for repo in found.repos]
            self.stdout.write(downloads.as_csv([{name: printable(cell) for name, cell in row.items()} for row in rows]))
        elif found.repos:
            self.stdout.write(table(found.repos, None if self.stdout.isatty() else PIPE_WIDTH))


def table(repos: list[Repo], width: int | None) -> str:
    name, stars = Column("repo", no_wrap=True), Column("stars", justify="right", no_wrap=True)
    rows = Table(name, Column("language", no_wrap=True), stars, "description", box=None, pad_edge=False)
    for repo in repos:
        count = "" if repo.stargazers_count is None else f"{repo.stargazers_count:,}"
        about = "(archived) " * repo.archived + pitch(repo)[:200]
        rows.add_row(*(Text(printable(cell)) for cell in (repo.plain_name, repo.language, count, about)))
    console = Console(width=width, color_system=None)
    with console.capture() as capture:
        console.print(rows)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def printable(cell: Any) -> Any:
    """Text on one line, without the codes by which it could drive a terminal or reverse what follows."""
    if isinstance(cell, list):
        return list(map(printable, cell))
    if not isinstance(cell, str):
        return cell
    return "".join(each for each in " ".join(cell.split()) if unicodedata.category(each) not in ("Cc", "Cf"))

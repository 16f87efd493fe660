from typing import Any

from asgiref.sync import async_to_sync
from django.core.management.base import BaseCommand, CommandParser
from django.db import close_old_connections

from recommender.picks import Visitor
from unstarred_site.api import agents
from unstarred_site.management.searching import add_user, visitor_for


class Command(BaseCommand):
    help = "Serve the librarian's tools to a coding agent, as MCP over standard input and output."

    def add_arguments(self, parser: CommandParser) -> None:
        add_user(parser)

    def handle(self, *args: Any, user: str | None, **options: Any) -> None:
        def visitor() -> Visitor:
            close_old_connections()  # Hours may pass between calls.
            return visitor_for(user)

        visitor()  # A wrong token or login stops the command at once.
        async_to_sync(agents.serve_stdio)(agents.server(visitor))

from typing import Any

from django.core.management.base import CommandParser

from catalog.errors import Refusal
from librarian.search import index
from librarian.search.parser import read
from librarian.search.results import resolve
from unstarred_site.management.searching import SearchCommand


class Command(SearchCommand):
    help = "List the repos that resemble one repo."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("repo", metavar="REPO", help="owner/name, a bare name or an address")
        parser.add_argument("words", nargs="*", metavar="WORD", help="conditions, such as: in Rust, not archived")
        super().add_arguments(parser)

    def handle(self, *args: Any, repo: str, words: list[str], **options: Any) -> None:
        query = read({"q": " ".join(words), "like": repo})
        index.catch_up()  # Bare names are looked up in it.
        if not (query.like and all(map(resolve, query.like))):
            raise Refusal(f"No repo here is called {repo!r}.")
        self.answer(query, **options)

from typing import Any

from django.core.management.base import CommandParser

from catalog.errors import Refusal
from librarian.search.parser import read
from unstarred_site.management.searching import SearchCommand


class Command(SearchCommand):
    help = "Search the catalogue, or your stars, with a sentence as on the search page."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("words", nargs="*", metavar="WORD", help="quote the sentence if a word begins with -")
        parser.add_argument("--starred", action="store_true", help="only your stars")
        super().add_arguments(parser)

    def handle(self, *args: Any, words: list[str], starred: bool, **options: Any) -> None:
        if not (query := read({"q": " ".join(words), "starred": starred or None})):
            raise Refusal("Say what to search for, as in: unstarred search terminal file manager in Rust")
        self.answer(query, **options)

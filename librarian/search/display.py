"""A query as the pages show it: a line of chips that opens into its form."""

from dataclasses import dataclass

from catalog.vocabulary import CATEGORIES, MATURITIES
from librarian.search.forms import QueryForm, as_text
from librarian.search.query import Query

_CHIPS = {
    "text": "“{}”".format,
    "like": "like {}".format,
    "unlike": "unlike {}".format,
    "language": "in {}".format,
    "topic": "topic {}".format,
    "category": CATEGORIES.get,
    "maturity": MATURITIES.get,
    "min_stars": "at least {:,} stars".format,
    "max_stars": "at most {:,} stars".format,
    "active_since": "active since {}".format,
    "archived": {True: "archived", False: "not archived"}.get,
    "taste": "your taste {:.0%}".format,
}


@dataclass(frozen=True)
class Display:
    chips: list[str]
    form: QueryForm


def display(query: Query, key: object = "query") -> Display:
    """`key` keeps the ids of several forms on one page apart."""
    params = query.params()
    chips = [_CHIPS[name](value) for name, value in params.items()]  # type: ignore[operator]
    return Display(chips, QueryForm(initial=as_text(params), auto_id=f"%s-{key}", label_suffix=""))

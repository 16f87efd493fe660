"""A query as the pages show it: a line of chips that opens into its form."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.forms import BoundField
from django.template.defaultfilters import pluralize

from catalog.filters import entries
from catalog.vocabulary import CATEGORIES, MATURITIES
from librarian.search.forms import COMMON, QueryForm, as_text
from librarian.search.query import Query


def _either(pattern: str) -> Callable[[str], str]:
    return lambda listed: pattern.format(listed.replace(", ", " or "))


_CHIPS: dict[str, Callable[[Any], Any]] = {
    "text": "“{}”".format,
    "without": _either("not about {}"),
    "like": "like {}".format,
    "unlike": "unlike {}".format,
    "alternative_to": "instead of {}".format,
    "compare": lambda names: names.replace(", ", " vs "),
    "language": _either("in {}"),
    "not_language": _either("not in {}"),
    "topic": "topic {}".format,
    "not_topic": _either("without topic {}"),
    "phrase": "exactly “{}”".format,
    "not_phrase": "without “{}”".format,
    "owner": _either("by {}"),
    "not_owner": _either("not by {}"),
    "license": _either("licence {}"),
    "not_license": _either("licence not {}"),
    "category": CATEGORIES.get,
    "maturity": MATURITIES.get,
    "min_stars": lambda count: f"at least {count:,} star{pluralize(count)}",
    "max_stars": lambda count: f"at most {count:,} star{pluralize(count)}",
    "active_since": "active since {}".format,
    "active_until": "no push after {}".format,
    "created_since": "created since {}".format,
    "created_until": "created until {}".format,
    "maintained": {True: "maintained", False: "not maintained"}.get,
    "archived": {True: "archived", False: "not archived"}.get,
    "fork": {True: "forks", False: "no forks"}.get,
    "starred": {True: "starred by you", False: "not starred by you"}.get,
    "starred_since": "starred since {}".format,
    "starred_until": "starred until {}".format,
    "taste": "your taste {:.0%}".format,
    "skip": "after the first {}".format,
}


@dataclass(frozen=True)
class Display:
    chips: list[str]
    form: QueryForm

    @property
    def common_fields(self) -> list[BoundField]:
        return [field for field in self.form if field.name in COMMON]

    @property
    def rare_fields(self) -> list[BoundField]:
        """An edited query starts again from its first result, so `skip` is not among them."""
        return [field for field in self.form if field.name not in (*COMMON, "skip")]

    @property
    def uses_rare_fields(self) -> bool:
        return any(field.value() for field in self.rare_fields)

    @property
    def compared(self) -> str:
        return self.form.initial.get("compare", "")

    @property
    def left_out(self) -> list[str]:
        return entries(self.form.initial.get("without", ""))


def display(query: Query, key: object = "query") -> Display:
    """`key` keeps the ids of several forms on one page apart."""
    params = query.params()
    chips = [chip(params[name]) for name, chip in _CHIPS.items() if name in params]
    return Display(chips, QueryForm(initial=as_text(params), auto_id=f"%s-{key}", label_suffix=""))


def to_correct(params: Mapping[str, str]) -> Display:
    """The form as it was sent, for a query that could not run."""
    return Display([], QueryForm(initial=dict(params), auto_id="%s-query", label_suffix=""))

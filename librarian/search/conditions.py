"""What a sentence is made of: conditions, each of which changes some fields of a query, and their opposites."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from catalog.models import Repo

Changes = dict[str, Any]  # By field. None clears one, and a field that takes several values gets a list.
Match = re.Match[str]

DAY = timedelta(days=1)
END = r"(?=$|[\s,;!?)]|[.:](?:\s|$))"  # Of a word: "node.js" and "c-lightning" are each one.
_LISTS = {"like": "unlike"} | {name: f"not_{name}" for name in ("language", "topic", "owner", "license", "phrase")}
OPPOSITES = _LISTS | {no: yes for yes, no in _LISTS.items()}
# The two ends of each range, and the step between neighbouring values.
BOUNDS: list[tuple[str, str, Any]] = [("min_stars", "max_stars", 1)] + [
    (f"{event}_since", f"{event}_until", DAY) for event in ("active", "created", "starred")
]


class Unreadable(Exception):
    """The words are a condition, but not one that a query can hold."""


@dataclass(frozen=True)
class Context:
    affirmed: str  # The sentence, with blanks for the clauses that begin with a "not".
    shown: Sequence[Repo]  # The cards that it may point at.
    negated: bool = False
    has_subject: bool = False  # So far.


Rule = Callable[[Match, Context], Changes | None]  # With None, the words are no condition here.


class Rules(list[tuple[re.Pattern[str], Rule]]):
    """They are tried in order. Each gives the plain meaning of its words, and the grammar negates that."""

    def add(self, *patterns: str) -> Callable[[Rule], Rule]:
        def register(rule: Rule) -> Rule:
            self.extend((words(each), rule) for each in patterns)
            return rule

        return register

    def fixed(self, pattern: str, **changes: Any) -> None:
        self.add(pattern)(lambda match, context: changes)


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(f"(?:{pattern}){END}", re.IGNORECASE | re.ASCII)


def opposite(changes: Changes) -> Changes:
    """Raises Unreadable where no query says the opposite, as for "between 10 and 50 stars"."""
    if len(changes) == 1:
        [(name, value)] = changes.items()
        if isinstance(value, bool):
            return {name: not value}
        if name in OPPOSITES and value:
            return {OPPOSITES[name]: value}
        for low, high, step in BOUNDS:
            if name in (low, high) and value is not None:
                return {high: value - step} if name == low else {low: value + step}
    raise Unreadable

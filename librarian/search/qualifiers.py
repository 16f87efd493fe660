"""GitHub's own search syntax: `stars:>100`, `language:go`, "a quoted phrase"."""

import re
from collections.abc import Callable
from typing import Any

from catalog.languages import spelt
from catalog.vocabulary import CATEGORIES, MATURITIES
from librarian.search.conditions import BOUNDS, Changes, Context, Match, Rules, Unreadable
from librarian.search.licenses import spdx
from librarian.search.quantities import COUNT, ISO, count, days

RULES = Rules()
FLAGS = {"true": True, "yes": True, "only": True, "false": False, "no": False}
RANGES = {"stars": BOUNDS[0], "pushed": BOUNDS[1], "updated": BOUNDS[1], "created": BOUNDS[2], "starred": BOUNDS[3]}
LISTS: dict[str, tuple[str, Callable[[str], str]]] = {
    "language": ("language", spelt),
    "lang": ("language", spelt),
    "user": ("owner", str.lower),
    "org": ("owner", str.lower),
    "owner": ("owner", str.lower),
    "license": ("license", spdx),
    "licence": ("license", spdx),
}


@RULES.add('"([^"]*[^" ,-][^"]*)"')
def _quoted(match: Match, context: Context) -> Changes:
    return {"phrase": [" ".join(match[1].replace(",", " ").split())]}


@RULES.add(
    r'([a-z][a-z_-]+):(?![:/])("[^"]+"|[<>]=? ?[\w.,:+-]*\w|[^\s;!?)]*[^\s,;!?.)])',
    r"(stars|pushed|created|language|topic|license): ([<>=]* ?[\w.+#-]*[\w+#])",
)
def _qualified(match: Match, context: Context) -> Changes:
    key, value = match[1].lower(), match[2].strip('"')
    if key == "is" and value.lower() in ("archived", "fork", "starred", "maintained"):
        return {value.lower(): True}
    if (key, value.lower()) == ("fork", "true"):  # On GitHub this includes forks, as a search here does anyway.
        return {"fork": None}
    if key in ("archived", "fork", "starred", "maintained") and value.lower() in FLAGS:
        return {key: FLAGS[value.lower()]}
    if value.lower() in {"category": CATEGORIES, "maturity": MATURITIES}.get(key, ()):
        return {key: value.lower()}
    if key == "topic":
        return {"topic": [value.lower().replace(",", " or ")]}
    if key in LISTS:
        return {LISTS[key][0]: [LISTS[key][1](each.lstrip("@")) for each in value.split(",")]}
    if key in RANGES:
        return _range(value.replace(" ", ""), *RANGES[key])
    raise Unreadable


def _range(value: str, low: str, high: str, step: Any) -> Changes:
    def ends(text: str) -> tuple[Any, Any]:
        if text == "*":
            return None, None
        if low == "min_stars" and re.fullmatch(COUNT, text, re.IGNORECASE | re.ASCII):
            return count(text), count(text)
        if low != "min_stars" and (day := re.fullmatch(f"({ISO})(?:T.*)?", text, re.ASCII)):
            return days(day[1])
        raise Unreadable

    rest = value.lstrip("<>=")
    start, dots, stop = rest.partition("..")
    first, last = ends(start)[0], ends(stop if dots else start)[1]
    sign = value.removesuffix(rest)
    if sign in ("", "="):
        return {name: end for name, end in ((low, first), (high, last)) if end is not None}
    if dots or first is None or sign not in (">", ">=", "<", "<="):
        raise Unreadable
    return {">": {low: last + step}, ">=": {low: first}, "<": {high: first - step}, "<=": {high: last}}[sign]

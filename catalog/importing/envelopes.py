"""The records of one person's list in JSON, wherever a GraphQL reply or a star manager's backup has put them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from catalog.errors import Refusal

Record = dict[str, Any]
IsRepo = Callable[[Record], bool]
MAX_DEPTH = 12
STARS = re.compile(r"(?<!un)star(?!t)", re.IGNORECASE)


def unwrapped(path: Path, values: Iterable[Any], is_repo: IsRepo) -> list[Record]:
    """`values` are the file's own: records, names, or envelopes, of which there may be one for each page."""
    loose: list[Record] = []
    lists: dict[str, list[Record]] = defaultdict(list)
    for value in values:
        found = list(_lists(value, is_repo, ())) if isinstance(value, dict) else []
        if is_repo(record := _record(value)):  # A backup may name a repo of its own, such as its program's.
            found = [(place, records) for place, records in found if STARS.search(place)]
        for place, records in found:
            lists[place] += records
        if not found:
            loose.append(record)
    return loose + _the_stars(path, lists)


def _lists(value: Any, is_repo: IsRepo, steps: tuple[str, ...]) -> Iterator[tuple[str, list[Record]]]:
    """Each collection that holds mostly repos, by its path. What else it holds is refused later, by its number."""
    if not isinstance(value, dict | list) or len(steps) > MAX_DEPTH:
        return
    if isinstance(value, list):
        records = [_record(each) for each in value if each is not None]
        if 2 * sum(map(is_repo, records)) >= len(records) > 0:
            yield ".".join(steps), records
        else:
            for each in value:
                yield from _lists(each, is_repo, (*steps, "[]"))
    elif value and all(is_repo({"repo": key}) for key in value):
        yield ".".join(steps), [{"repo": key} | (each if isinstance(each, dict) else {}) for key, each in value.items()]
    elif value and all(key.isdecimal() and isinstance(each, dict) for key, each in value.items()):
        yield from _lists(list(value.values()), is_repo, steps)
    else:
        for key, each in value.items():
            if not (key == "nodes" and value.get("edges")):  # GraphQL gives the same repos twice, once with dates.
                yield from _lists(each, is_repo, (*steps, key))


def _the_stars(path: Path, lists: dict[str, list[Record]]) -> list[Record]:
    lists = {place: records for place, records in lists.items() if STARS.search(place)} or lists
    by_language = any(record.get("language") for records in lists.values() for record in records) and all(
        place.endswith(str(record.get("language") or "")) for place, records in lists.items() for record in records
    )
    if len(lists) > 1 and not by_language:
        raise Refusal(
            f"{path} has several lists of repos ({', '.join(lists)[:200]}), and any could be the stars. "
            "Save that one in a file of its own."
        )
    return [record for records in lists.values() for record in records]


def _record(value: Any) -> Record:
    """As flat as GitHub's REST replies, where GraphQL's have objects."""
    if not isinstance(value, dict):
        return {"repo": value}
    record = dict(value)
    if isinstance(record.get("node"), dict):
        record = record.pop("node") | record
    for name, inner in (
        ("owner", "login"),
        ("primaryLanguage", "name"),
        ("language", "name"),
        ("parent", "nameWithOwner"),
    ):
        if isinstance(record.get(name), dict) and inner in record[name]:
            record[name] = record[name][inner]
    if "repositoryTopics" in record:
        record["topics"] = list(_names(record.pop("repositoryTopics")))
    return record


def _names(value: Any) -> Iterator[Any]:
    if isinstance(value, dict) and "name" in value:
        yield value["name"]
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _names(each)

"""The two ways to ask about repos by name: many at once, which may leave some open, and one at a time."""

from collections.abc import Sequence
from contextlib import suppress

from catalog.github.client import Client
from catalog.github.credentials import ANONYMOUS
from catalog.github.errors import Forbidden, NotFound
from catalog.github.records import RepoDetails

AT_ONCE = 50

Answers = dict[str, RepoDetails | None]  # By the name that was asked for. None if that repo is gone.


def ask_together(client: Client, names: Sequence[str]) -> Answers:
    """A search leaves out what is gone, but perhaps also what was renamed or is not indexed, so those stay open."""
    if client.credential != ANONYMOUS:
        with suppress(Forbidden, NotFound):  # GitHub Enterprise Server has GraphQL outside its API's address.
            return client.repos(names)
    with suppress(Forbidden, NotFound):  # It answers 422 if it can see none of them.
        found = client.search(" ".join([*(f"repo:{name}" for name in names), "fork:true"]))
        by_name = {each.full_name.lower(): each for each in found}
        return {name: by_name[name.lower()] for name in names if name.lower() in by_name}
    return {}


def ask_alone(client: Client, name: str, github_id: int | None = None) -> RepoDetails | None:
    try:
        return client.repo(name, github_id)
    except NotFound:
        return None

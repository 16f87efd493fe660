"""GitHub's replies as plain values that PostgreSQL can hold."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone

from catalog.strings import clean

Json = dict[str, Any]
LOGIN = re.compile(r"[a-z0-9][a-z0-9_-]{0,38}", re.IGNORECASE | re.ASCII)
FULL_NAME = re.compile(r"[\w-]{1,39}/(?!\.\.?$)[\w.-]{1,100}", re.ASCII)
PAGE_SIZE = 100


@dataclass(frozen=True)
class Person:
    id: int
    login: str
    kind: str = "User"  # Or "Organization" or "Bot". Events don't say.


@dataclass(frozen=True)
class Release:
    tag: str = ""
    at: datetime | None = None


@dataclass(frozen=True)
class RepoDetails:
    id: int
    full_name: str
    description: str = ""
    language: str = ""
    topics: tuple[str, ...] = ()
    created_at: datetime | None = None
    pushed_at: datetime | None = None
    stars: int | None = None
    forks: int | None = None
    size: int | None = None
    archived: bool = False
    fork: bool = False
    parent: "RepoDetails | None" = None  # Only in the reply about one repo.
    license: str = ""
    release: Release | None = None  # The latest, or an empty one. None if the reply doesn't say.


@dataclass(frozen=True)
class StarPage:
    stars: list[tuple[RepoDetails, datetime | None]]  # Newest first, without private repos.
    entries: int  # With them.
    next_page: str
    pages: int  # In the whole list; 0 on its last page.
    etag: str


def person(data: Json) -> Person:
    return Person(int(data["id"]), clean(data["login"]), data.get("type") or "User")


def repo(data: Json | None) -> RepoDetails | None:
    """None for a private repo. Every repo passes through here, so none of those gets further."""
    if not data or data.get("private") or not FULL_NAME.fullmatch(data.get("full_name") or ""):
        return None
    return RepoDetails(
        id=int(data["id"]),
        full_name=data["full_name"],
        description=clean(data.get("description"))[:1000],
        language=clean(data.get("language"))[:100],
        topics=tuple(clean(topic).lower()[:100] for topic in data.get("topics") or () if topic),
        created_at=_moment(data.get("created_at")),
        pushed_at=_moment(data.get("pushed_at")),
        stars=data.get("stargazers_count"),
        forks=data.get("forks_count"),
        size=data.get("size"),
        archived=bool(data.get("archived")),
        fork=bool(data.get("fork")),
        parent=repo(data.get("parent")),
        license=_license((data.get("license") or {}).get("spdx_id")),
    )


def release(tag: str | None, published_at: str | None) -> Release:
    return Release(clean(tag)[:100], _moment(published_at))


def repos(entries: Iterable[Json]) -> list[RepoDetails]:
    return [details for entry in entries if (details := repo(entry))]


def stars(entries: Iterable[Json]) -> list[tuple[RepoDetails, datetime | None]]:
    """A server that ignores our media type sends bare repos, which are stars without dates."""
    return [
        (details, _moment(entry.get("starred_at"))) for entry in entries if (details := repo(entry.get("repo", entry)))
    ]


def starrers(events: Iterable[Json]) -> list[Person]:
    """Who made each star among these events. GitHub still calls a star a WatchEvent."""
    actors = (event.get("actor") or {} for event in events if event.get("type") == "WatchEvent")
    return [person(actor) for actor in actors if actor.get("id") and actor.get("login")]


def _license(spdx_id: str | None) -> str:
    """GitHub says NOASSERTION of a licence that it doesn't recognise."""
    return "" if spdx_id == "NOASSERTION" else clean(spdx_id)[:100]


def _moment(text: str | None) -> datetime | None:
    """Never later than now, whatever the two clocks say."""
    return min(datetime.fromisoformat(text), timezone.now()) if text else None

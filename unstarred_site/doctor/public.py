"""The event archives, the co-star graph and the trending lists. Only the start of each file is read."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from django.utils import timezone

from catalog.errors import Refusal
from catalog.public import downloads
from unstarred_site.doctor.findings import Finding, State, attempt

START_BYTES = 2**14
SURELY_PUBLISHED = timedelta(hours=12)
RECENT_DAYS = 7


def findings() -> Iterator[Finding]:
    for url in settings.GITHUB_ARCHIVE_URLS:
        advice = f"The crawl can do without {urlsplit(url).hostname}. GITHUB_ARCHIVE_URLS chooses the archives."
        yield attempt("Event archive", partial(_archive, url.rstrip("/")), advice)
    sources = [
        ("Co-star graph", _graph, settings.GRAPH_URL, "UNSTARRED_GRAPH_URL", "import_graph"),
        ("Trending lists", _lists, settings.TRENDING_URL, "UNSTARRED_TRENDING_URL", "import_trending"),
    ]
    for name, call, url, setting, command in sources:
        advice = f"Set {setting} to a mirror, or download a copy and run “unstarred {command} PATH”."
        yield attempt(name, partial(call, url), advice) if url else Finding(name, State.OFF, f"{setting} is off.")


def _archive(url: str) -> str:
    moment = timezone.now() - SURELY_PUBLISHED
    hour = f"{moment:%Y-%m-%d}-{moment.hour}"
    with suppress(zlib.error):
        if b'"actor"' in zlib.decompressobj(wbits=31).decompress(_start_of(f"{url}/{hour}.json.gz"), 2**20):
            return f"{urlsplit(url).hostname} has the events of {hour}."
    raise Refusal(f"Its {hour}.json.gz is not a gzipped list of events.")


def _graph(url: str) -> str:
    if b'"features"' not in _start_of(f"{url}/v2/borders.geojson"):
        raise Refusal("Its v2/borders.geojson lists no clusters.")
    return "It can be downloaded."


def _lists(url: str) -> str:
    if "tar.gz" in url:
        if not _start_of(url).startswith(downloads.GZIP):
            raise Refusal("What its address gives is no tarball.")
        return "They can be downloaded."
    for age in range(RECENT_DAYS):
        day = timezone.now().date() - timedelta(days=age)
        with suppress(Missing):
            _start_of(f"{url}/archive/repository/{day.year}/{day}/(null).json")
            return f"The latest are of {day}."
    raise Refusal(f"Its address has no list from the last {RECENT_DAYS} days.")


class Missing(Refusal):
    pass


def _start_of(url: str) -> bytes:
    """Messages leave the address out, since it may hold a password."""
    try:
        with downloads.new_client() as client, client.stream("GET", url) as response:
            if not response.is_success:
                kind = Missing if response.status_code == 404 else Refusal
                raise kind(f"Its server answered {response.status_code} {response.reason_phrase}.")
            return next(response.iter_bytes(START_BYTES), b"")
    except httpx.HTTPError as error:
        raise Refusal(f"Its server can't be reached: {error}") from None

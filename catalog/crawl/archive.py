"""Who starred something in one hour of a public event archive. The file is streamed, and seldom read to its end."""

import gzip
import json
import time
import zlib
from collections import Counter
from contextlib import suppress
from http.client import HTTPException
from urllib.request import Request, urlopen

from django.conf import settings

from catalog.github import records
from catalog.github.errors import Unavailable
from catalog.github.records import Person

ENOUGH_STARS = 2000
MAX_SECONDS = 30
MAX_LINE = 2**20
TIMEOUT_SECONDS = 5
HUMAN_STARS = 50  # More than this in so short a time is a script.


def starrers_in(hour: str) -> list[Person]:
    """From the first archive that has any, the most active first. `hour` is like 2026-09-06-7."""
    for archive in settings.GITHUB_ARCHIVE_URLS:
        if stars := _count_stars(f"{archive.rstrip('/')}/{hour}.json.gz"):
            return [person for person, count in stars.most_common() if count <= HUMAN_STARS]
    raise Unavailable(f"No archive has stars for {hour}.")


def _count_stars(url: str) -> Counter[Person]:
    """Hours go missing and files are cut off. Whatever came before the break is good."""
    stars: Counter[Person] = Counter()
    deadline = time.monotonic() + MAX_SECONDS
    with (
        suppress(OSError, EOFError, HTTPException, zlib.error),
        urlopen(Request(url, headers={"User-Agent": "unstarred"}), timeout=TIMEOUT_SECONDS) as response,
        gzip.open(response) as file,
    ):
        while time.monotonic() < deadline and (line := file.readline(MAX_LINE)):
            if b'"WatchEvent"' in line:
                with suppress(AttributeError, RecursionError, TypeError, ValueError):
                    stars.update(records.starrers([json.loads(line)]))
                if stars.total() >= ENOUGH_STARS:
                    break
    return stars

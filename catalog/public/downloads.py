"""Downloading the graph and the lists into a folder, in the layouts that their imports read."""

import json
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import quote

import httpx
from django.utils import timezone

from catalog.errors import Refusal
from catalog.jobs.progress import Progress
from catalog.output import replacing
from catalog.public.dot import is_whole
from catalog.public.files import MAX_FILE, MAX_TOTAL
from catalog.public.trending import ALL_LANGUAGES, SPELLINGS

AT_ONCE = 4
TIMEOUT = httpx.Timeout(20, connect=5)
SECONDS_A_FILE = 600  # Against a server that sends a byte now and then.
PAUSES = (0.2, 2)  # Before each further try.
MAX_TARBALL, MAX_LIST = 200 * 2**20, 2**16
MAX_CLUSTERS = 20_000
MAY_BE_MISSING = 0.02  # Of the clusters.
GZIP = b"\x1f\x8b"
FIRST_DAY = date(2021, 12, 31)
DAYS_AT_ONCE = 120  # File by file, the whole archive would take 35,000 requests.
LIST_NAMES = (ALL_LANGUAGES, *SPELLINGS)
ALWAYS_THERE = (ALL_LANGUAGES, "python")
SEARCHED_WHOLE = timedelta(days=3)  # For days before these, the lists that are always there tell whether any is.


def download_graph(base: str, folder: Path, progress: Progress) -> None:
    """Files that an earlier try left in the folder are kept, if they are of the same release."""
    with new_client() as client, _pool() as pool:
        progress("Downloading the graph")
        borders = _get(client, f"{base}/v2/borders.geojson", MAX_FILE) or b""
        clusters, kept = _clusters(borders), folder / "v2/borders.geojson"
        if not kept.exists() or kept.read_bytes() != borders:
            shutil.rmtree(folder, ignore_errors=True)
            _save(kept, borders)

        def size_of(cluster: int) -> int:
            file = folder / (name := f"v2/graphs/{cluster}.graph.dot")
            if not file.exists() and is_whole(content := _get(client, f"{base}/{name}", MAX_FILE) or b""):
                _save(file, content)
            return file.stat().st_size if file.exists() else 0

        total = missing = 0
        for done, size in enumerate(pool.map(size_of, clusters), 1):
            progress("Downloading the graph", done, len(clusters))
            total, missing = total + size, missing + (not size)
            if total > MAX_TOTAL:
                raise Refusal(f"It is larger than {MAX_TOTAL // 2**30} GB.")
            if missing > MAY_BE_MISSING * len(clusters):
                raise Refusal("Too many of its files in v2/graphs/ are missing or damaged.")


def download_lists(url: str, folder: Path, since: date | None, progress: Progress) -> Path:
    """Return the tarball at this address, or else a folder with the latest days that the address has below it."""
    with new_client() as client, _pool() as pool:
        progress("Downloading the trending lists")
        if (content := _get(client, url, MAX_TARBALL) or b"").startswith(GZIP):
            _save(tarball := folder / "trending.tar.gz", content)
            return tarball
        if "tar.gz" in url:
            raise Refusal("There is no tarball at its address.")

        def found(name: str) -> bool:
            if not (folder / name).exists() and (content := _get(client, f"{url}/{quote(name, '/()')}", MAX_LIST)):
                _save(folder / name, content)
            return (folder / name).exists()

        def any_of(day: date, names: tuple[str, ...]) -> bool:
            return any(list(pool.map(found, (f"archive/repository/{day.year}/{day}/{name}.json" for name in names))))

        day = today = timezone.now().date()
        days = 0
        while day >= (since or FIRST_DAY) and days < DAYS_AT_ONCE:
            progress("Downloading the trending lists", days)
            if today - day < SEARCHED_WHOLE or day == since or any_of(day, ALWAYS_THERE):
                days += any_of(day, LIST_NAMES)
            day -= timedelta(days=1)
        if not days:
            raise Refusal("Its address has neither a tarball nor lists in archive/repository/.")
        return folder


def _clusters(borders: bytes) -> list[int]:
    try:
        clusters = sorted({int(feature["id"]) for feature in json.loads(borders)["features"]})
    except (KeyError, OverflowError, RecursionError, TypeError, ValueError):
        clusters = []
    if not 0 < len(clusters) <= MAX_CLUSTERS:
        raise Refusal(f"Its address has no v2/borders.geojson with 1 to {MAX_CLUSTERS:,} clusters.")
    return clusters


def new_client() -> httpx.Client:
    return httpx.Client(headers={"User-Agent": "unstarred"}, timeout=TIMEOUT, follow_redirects=True)


@contextmanager
def _pool() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _get(client: httpx.Client, url: str, limit: int) -> bytes | None:
    """None if there is no such file. Messages leave the address out, since it may hold a password."""
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            with client.stream("GET", url) as response:
                if response.is_success:
                    return _body(response, limit)
                if response.is_client_error and response.status_code not in (408, 429):
                    return None
                trouble = f"Its server answered with error {response.status_code}."
        except httpx.HTTPError:
            trouble = "Its server can't be reached, or broke off."
    raise Refusal(trouble)


def _body(response: httpx.Response, limit: int) -> bytes:
    deadline, body = time.monotonic() + SECONDS_A_FILE, bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > limit:
            raise Refusal(f"One of its files is larger than {limit // 1024:,} KB.")
        if time.monotonic() > deadline:
            raise Refusal("Its server is too slow.")
    return bytes(body)


def _save(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as draft:
        draft.write_bytes(content)

"""Time every page and API call over HTTP, one at a time: `UNSTARRED_HOME=... python benchmarks/speed.py`.

It empties the home's cache and adds accounts, which it removes again. Without UNSTARRED_HOME it uses the sample.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import cycle, islice

import numpy as np
import psutil
from django.conf import settings
from django.db import connection
from faults import processes
from traffic import OWN, Traffic, fetch, quiet_site

SCAN_TOP = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=60, help="Of each kind (default: %(default)s).")
    parser.add_argument("--only", default="", help="Only the rows whose name has this in it.")
    options = parser.parse_args()
    with quiet_site() as url:
        traffic = Traffic(url, options.requests)
        rows = requests(traffic)
        forget = warm_up(traffic, rows)
        times = {}
        for name, calls in rows.items():
            if options.only in name:
                print(f"Timing {name}", file=sys.stderr)
                times[name] = [timed(call, before=forget) for call in islice(cycle(calls), options.requests)]
        if options.only in (name := "shelf, heavy starrers, page, seen before"):
            again = islice(cycle(rows["shelf, heavy starrers, page"]), options.requests)
            times[name] = [timed(call, before=call) for call in again]
        used = memory()  # Before this process maps torch and the snapshot, and so takes a share of their pages.
        scan = times[f"exact top-{SCAN_TOP} scan, in memory, one thread"] = scans(traffic)

    print("| request | median, ms | p95, ms | median ÷ scan |\n|---|---:|---:|---:|")
    for name, each in times.items():
        median, p95 = np.percentile(each, [50, 95])
        print(f"| {name} | {median:.1f} | {p95:.1f} | {median / np.median(scan):.1f} |")
    print(f"\n{options.requests} requests a row, with nothing about the person in the cache.")
    for name, group in {"People": traffic.people, "Heavy starrers": traffic.heavy}.items():
        low, median, high = np.percentile([person.total for person in group], [0, 50, 100])
        print(f"{name}: {len(group)}, with {low:,.0f} to {high:,.0f} stars, median {median:,.0f}.")
    print(f"Memory (PSS) of the site's {len(used)} processes, database and workers included: {sum(used) / 1e9:.2f} GB.")
    for words in (["--help"], ["train", "--help"]):
        command = partial(subprocess.run, [*settings.COMMAND_LINE, *words], check=True, capture_output=True)
        print(f"`unstarred {' '.join(words)}`: {np.median([timed(command) for _ in range(5)]) / 1000:.2f} s.")


def requests(traffic: Traffic) -> dict[str, list[Callable]]:
    anybody, people = traffic.client(), [traffic.client(number) for number in range(len(traffic.people))]
    rows = {name: [partial(fetch, anybody, path) for path in paths] for name, paths in traffic.public().items()}
    rows["feedback, API"] = [
        partial(fetch, person, f"/api/v1/me/feedback/saved/{repo.full_name}", "PUT")
        for person, repo in zip(cycle(people), traffic.repos[: traffic.size])
    ]
    return rows | {name: [partial(fetch, person, path) for person in people] for name, path in OWN.items()}


def warm_up(traffic: Traffic, rows: dict[str, list[Callable]]) -> Callable[[], None]:
    """Have each web process load its models. Return what drops all from the cache but the site's own figures."""
    from django.core.cache import cache

    with ThreadPoolExecutor(2 * settings.WEB_PROCESSES) as pool:
        list(pool.map(lambda call: call(), [calls[-1] for calls in rows.values() for _ in range(4)]))
    cache.clear()
    for path in ("/", "/about", "/search?q=web+in+Go"):
        fetch(traffic.client(), path)
    cursor = connection.cursor()
    keys = [key for (key,) in cursor.execute(f"SELECT cache_key FROM {settings.CACHE_TABLE}")]
    return partial(cursor.execute, f"DELETE FROM {settings.CACHE_TABLE} WHERE cache_key <> ALL(%s)", [keys])


def scans(traffic: Traffic) -> list[float]:
    import torch

    from recommender import serving
    from recommender.picks import Visitor
    from recommender.serving import space

    serving.current.prepare()
    vectors = torch.tensor(serving.current.served().snapshot.vectors, dtype=torch.float32)
    queries = [torch.tensor(space.taste(Visitor(person)), dtype=torch.float32) for person in traffic.heavy]

    def scan(query: torch.Tensor) -> None:
        torch.topk(vectors @ query, min(SCAN_TOP, len(vectors)))

    return [timed(partial(scan, query)) for query in queries * 10]


def memory() -> list[int]:
    """Where there is no PSS, as on macOS, shared pages are left out."""
    used = []
    for process in set(processes()) - set(psutil.Process().parents()):
        with suppress(psutil.NoSuchProcess):
            info = process.memory_full_info()
            used.append(getattr(info, "pss", info.uss))
    return used


def timed(call: Callable, before: Callable = lambda: None) -> float:
    before()
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    main()

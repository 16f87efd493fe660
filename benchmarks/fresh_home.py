"""From an empty home to a real shelf for a typed login, with both public sources and GitHub on loopback.

    python benchmarks/fresh_home.py FOLDER trending.tar.gz owner/name ...

The folder holds the graph's `v2/` and that tarball. The repos are the simulated person's stars.
"""

import sys
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx
from live_site import GitHub, real_latency, running_site
from speed import memory

from unstarred_site.cli import site

LIMIT = 900


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    folder, tarball, *names = sys.argv[1:]
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as files,
        GitHub(real_latency) as github,
    ):
        Thread(target=files.serve_forever, daemon=True).start()
        github.person("visitor", [github.repo(name) for name in names])
        base = f"http://127.0.0.1:{files.server_port}"
        sources = {"UNSTARRED_GRAPH_URL": base, "UNSTARRED_TRENDING_URL": f"{base}/{tarball}"}
        started = time.monotonic()
        with running_site(github, None, **sources) as url, site():
            peak = wait_for_the_graph(started)
            picks = httpx.get(f"{url}/api/v1/shelf/visitor?limit=10", timeout=60).raise_for_status().json()["results"]
            print(f"A shelf after {time.monotonic() - started:.0f} s: {', '.join(each['full_name'] for each in picks)}")
            print(f"Memory: {sum(memory()) / 1e9:.2f} GB now, and at most {peak / 1e9:.2f} GB on the way.")
        files.shutdown()


def wait_for_the_graph(started: float) -> float:
    from recommender.models import ModelVersion

    peak = 0.0
    while not ModelVersion.objects.filter(status="served", config__graph=True).exists():
        if time.monotonic() - started > LIMIT:
            sys.exit(f"No model of the graph was served within {LIMIT} s.")
        peak = max(peak, sum(memory()))
        time.sleep(2)
    return peak


if __name__ == "__main__":
    main()

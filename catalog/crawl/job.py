"""The crawl as a job: shown in the admin, and followed by a refresh."""

import time
from contextlib import ExitStack, suppress

from catalog import jobs
from catalog.crawl.crawler import Crawler
from catalog.errors import Refusal
from catalog.github.credentials import ANONYMOUS, site_credential
from catalog.locks import is_locked

MAX_WORKERS = 16
SETTLE_SECONDS = 5


def crawl(minutes: float) -> str:
    """Return a line that says how it went."""
    if site_credential() == ANONYMOUS:
        return "Nothing to do: the crawl needs GITHUB_TOKEN or an OAuth app."
    with ExitStack() as stack:
        progress = _join(stack)
        crawler = Crawler(minutes, progress)
        try:
            crawler.run()
        except Refusal:
            _pass_on(crawler)
            raise
        summary = f"{crawler.report} {crawler.report.ending}"
        progress(summary)
        _pass_on(crawler)
    return summary


def _join(stack: ExitStack) -> jobs.Progress:
    """A job runs once at a time, so each further worker is a job of its own."""
    for name in ("crawl", *(f"crawl, worker {number}" for number in range(2, MAX_WORKERS + 1))):
        with suppress(Refusal):
            return stack.enter_context(jobs.running(name))
    raise Refusal(f"{MAX_WORKERS} workers are crawling already, and they share one quota.")


def _pass_on(crawler: Crawler) -> None:
    """A refresh that is under way has missed these stars, and no other can be queued until it has exited."""
    if not crawler.report.stars:
        return
    if is_locked("refresh"):
        while is_locked("refresh"):
            time.sleep(1)
        time.sleep(SETTLE_SECONDS)
    jobs.start("refresh")

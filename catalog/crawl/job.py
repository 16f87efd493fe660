"""The crawl as a job: shown in the admin, and followed by a refresh."""

from contextlib import ExitStack, suppress

from catalog import jobs
from catalog.crawl.crawler import Crawler
from catalog.details import queue
from catalog.errors import Refusal
from catalog.github.credentials import ANONYMOUS, site_credential
from catalog.jobs.progress import Progress

MAX_WORKERS = 16


def crawl(minutes: float) -> str:
    """Return a line that says how it went."""
    if site_credential() == ANONYMOUS:
        return "Nothing to do: the crawl needs GITHUB_TOKEN or an OAuth app."
    with ExitStack() as stack:
        progress = _join(stack)
        crawler = Crawler(minutes, progress)
        try:
            crawler.run()
        finally:
            queue.resume()
            if crawler.report.stars:
                jobs.start("refresh", again=True)
        report = crawler.report
        if report.put_off and not report.done:
            raise Refusal(f"Every read failed. {report.last_error} “unstarred doctor” checks the set-up.")
        summary = f"{report} {report.ending}"
        if report.put_off:
            summary += f" Reads that failed and are put off: {report.put_off:,}. The last: {report.last_error}"
        progress(summary)
    return summary


def _join(stack: ExitStack) -> Progress:
    """A job runs once at a time, so each further worker is a job of its own."""
    for name in ("crawl", *(f"crawl, worker {number}" for number in range(2, MAX_WORKERS + 1))):
        with suppress(Refusal):
            return stack.enter_context(jobs.running(name))
    raise Refusal(f"{MAX_WORKERS} workers are crawling already, and they share one quota.")

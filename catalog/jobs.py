"""Long commands: one of each at a time across all machines, with progress that the admin can show."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from django.db import Error, connection, transaction
from django.utils import timezone
from django_q.tasks import async_task
from tqdm import tqdm

from catalog.errors import Refusal
from catalog.github.records import clean
from catalog.locks import is_locked, try_lock
from catalog.models import Job, JobRequest

HEARTBEAT_SECONDS = 2
LOG_SECONDS = 10
MAX_TEXT = 2000


class Progress(Protocol):
    def __call__(self, text: str, done: int = 0, total: int = 0) -> None: ...


@contextmanager
def running(name: str) -> Iterator[Progress]:
    with try_lock(name) as taken:
        if not taken:
            raise Refusal(f"{name} is already running. Its progress is on the admin's Jobs page.")
        now = timezone.now()
        fresh = Job(name=name, state=Job.State.RUNNING, started_at=now, heartbeat=now)
        fresh.save()
        reporter = _Reporter(name)
        try:
            yield reporter
        except Exception as error:
            reporter.finish(Job.State.FAILED, str(error) if isinstance(error, Refusal) else repr(error))
            raise
        except BaseException:
            reporter.finish(Job.State.INTERRUPTED)
            raise
        reporter.finish(Job.State.DONE)


def start(command: str, *args: object, again: bool = False) -> bool:
    """Queue a management command for the slow workers, and say whether that was needed.

    With arguments it waits its turn behind a run of the same command, since it may ask for something else.
    `again` asks for a run that begins after now, for when one that is under way would miss new data.
    """
    if not args and not again and is_locked(command):
        return False
    request, created = JobRequest.objects.get_or_create(line=[command, *map(str, args)])
    if created:
        dispatch(request)
    elif again and not JobRequest.objects.filter(pk=request.pk).update(attempts=0):
        return start(command, *args, again=True)  # That run has just ended.
    return created or again


def withdraw(command: str) -> None:
    """Drop the waiting request for a plain run, whose work has been done by hand."""
    JobRequest.objects.filter(line=[command]).delete()


def dispatch(request: JobRequest) -> None:
    async_task("catalog.job_runner.run", request.pk, cluster="slow", task_name=str(request)[:100])


def state_of(job: Job) -> Job.State:
    """A job that was killed had no chance to say so, but its lock is gone."""
    killed = job.state == Job.State.RUNNING and not is_locked(job.name)
    return Job.State.INTERRUPTED if killed else Job.State(job.state)


class _Reporter:
    """Shows progress on stderr and stores it from a thread, whose connection is outside the job's transactions."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.latest = ("", 0, 0)
        self.logged_at = -float("inf")
        self.bar = tqdm(disable=None, leave=False, dynamic_ncols=True, bar_format="{desc}")
        self.finished = threading.Event()
        self.thread = threading.Thread(target=self._beat, daemon=True)
        self.thread.start()

    def __call__(self, text: str, done: int = 0, total: int = 0) -> None:
        new_step = text != self.latest[0] and not done
        self.latest = (text, done, total)
        count = f" {done:,} of {total:,}" if total else f" {done:,}" if done else ""
        if not self.bar.disable:
            self.bar.set_description_str(text + count)
        elif new_step or time.monotonic() - self.logged_at > LOG_SECONDS:
            self.logged_at = time.monotonic()
            print(text + count, file=sys.stderr)

    def finish(self, state: Job.State, error: str = "") -> None:
        self.finished.set()
        self.thread.join()
        self.bar.close()
        with suppress(Error), transaction.atomic():  # If the database is what failed, that is the error to raise.
            self._store(state=state, error=clean(error)[:MAX_TEXT], finished_at=timezone.now())

    def _beat(self) -> None:
        while not self.finished.wait(HEARTBEAT_SECONDS):
            try:
                self._store()
            except Error:
                connection.close()
        connection.close()

    def _store(self, **fields: object) -> None:
        text, done, total = self.latest
        row = Job.objects.filter(name=self.name)
        row.update(step=clean(text)[:MAX_TEXT], done=done, total=total, heartbeat=timezone.now(), **fields)

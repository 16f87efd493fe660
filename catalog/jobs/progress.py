"""How a job says how far it has come."""

import sys
import threading
import time
from contextlib import suppress
from typing import Protocol

from django.db import Error, connection, transaction
from django.utils import timezone
from tqdm import tqdm

from catalog.models import Job
from catalog.strings import clean

HEARTBEAT_SECONDS = 2
LOG_SECONDS = 10
MAX_TEXT = 2000


class Progress(Protocol):
    def __call__(self, text: str, done: int = 0, total: int = 0) -> None: ...


def no_progress(text: str, done: int = 0, total: int = 0) -> None:
    """For work that nobody watches."""


class Reporter:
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

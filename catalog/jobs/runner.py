"""How the slow workers carry out a JobRequest: as a process of its own, which gives its memory back when it ends."""

import os
import subprocess
import sys

from django.conf import settings
from django.db import connection
from django.utils import timezone

from catalog import jobs
from catalog.jobs.locks import is_locked, try_lock
from catalog.jobs.progress import MAX_TEXT
from catalog.models import Job, JobRequest
from catalog.strings import clean

MAX_ATTEMPTS = 3
NICENESS = 10


def run(request_id: int) -> None:
    """Safe to call any number of times, from any number of workers."""
    pending = JobRequest.objects.filter(pk=request_id)
    if not (request := pending.first()):
        return
    with try_lock(_turn(request)) as taken:
        if not taken or is_locked(request.command) or not pending.update(attempts=request.attempts + 1):
            return
        connection.close()  # It would not outlast a restart of the database.
        started_at = timezone.now()
        status, last_words = _execute(request.line)
        if _was_interrupted(status):
            if request.attempts + 1 < MAX_ATTEMPTS:
                return
            last_words = f"It was interrupted {MAX_ATTEMPTS} times in a row. Is the machine short of memory?"
        outcome = {
            "state": Job.State.FAILED if status else Job.State.DONE,
            "error": clean(last_words)[:MAX_TEXT] if status else "",
            "started_at": started_at,
            "finished_at": timezone.now(),
        }
        Job.objects.update_or_create(name=request.command, defaults=outcome)  # It may have ended before `running`.
        pending.exclude(attempts=0).delete()  # None, if it was asked for again meanwhile.
    resume()


def resume() -> None:
    """Dispatch again whatever nobody is working on: its process or worker was killed, or it had to wait its turn."""
    for request in JobRequest.objects.order_by("pk"):
        if not is_locked(_turn(request)) and not is_locked(request.command):
            jobs.dispatch(request)


def _turn(request: JobRequest) -> str:
    return f"turn of {request.command}"


def _was_interrupted(status: int) -> bool:
    return status < 0 or status > 128 or status == os.EX_TEMPFAIL


def _execute(line: list[str]) -> tuple[int, str]:
    """The exit status and the last line of stderr, all of which goes on to the worker's log."""
    command = ["nice", "-n", str(NICENESS), *settings.COMMAND_LINE, *line]
    last_words = ""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, errors="replace") as process:
        try:
            for words in process.stderr or ():
                print(f"{timezone.now():%F %T} {line[0]}: {words}", end="", file=sys.stderr, flush=True)
                last_words = words.strip() or last_words
        except BaseException:
            process.terminate()
            raise
    return process.returncode, last_words

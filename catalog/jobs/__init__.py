"""Long commands: one of each at a time across all machines, with progress that the admin can show."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone
from django_q.tasks import async_task

from catalog.errors import Refusal
from catalog.jobs.locks import is_locked, try_lock
from catalog.jobs.progress import Progress, Reporter
from catalog.models import Job, JobRequest


@contextmanager
def running(name: str) -> Iterator[Progress]:
    with try_lock(name) as taken:
        if not taken:
            raise Refusal(f"{name} is already running. Its progress is on the admin's Jobs page.")
        now = timezone.now()
        fresh = Job(name=name, state=Job.State.RUNNING, started_at=now, heartbeat=now)
        fresh.save()
        reporter = Reporter(name)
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
    async_task("catalog.jobs.runner.run", request.pk, cluster="slow", task_name=str(request)[:100])


def state_of(job: Job) -> Job.State:
    """A job that was killed had no chance to say so, but its lock is gone."""
    killed = job.state == Job.State.RUNNING and not is_locked(job.name)
    return Job.State.INTERRUPTED if killed else Job.State(job.state)

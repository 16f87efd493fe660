"""One queue's django-q cluster, which gives up when it stalls, so that its supervisor starts a sound one."""

import multiprocessing
import signal
import threading
import time
import uuid
from contextlib import suppress
from typing import Any

import psutil
from django.conf import settings
from django.core.cache import cache
from django.db import Error, connection
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.worker import worker

from catalog.errors import Refusal
from catalog.jobs import runner
from recommender.versions import storage
from unstarred_site.operations import clock
from unstarred_site.services import fast_worker

QUEUES = ("fast", "slow")
STALL_SECONDS = 30
HEARTBEAT_SECONDS = 10
IDLE = -1  # What a worker's timer reads between tasks.


def work(queue: str) -> None:
    # Q_CLUSTER_NAME would do the same, but jobs would inherit it and send their own tasks to the wrong queue.
    Conf.CLUSTER_NAME = queue
    for option, value in settings.Q_CLUSTER["ALT_CLUSTERS"].get(queue, {}).items():
        setattr(Conf, option.upper(), value)
    multiprocessing.set_start_method("spawn", force=True)  # As on macOS. Its queues can be passed to new processes.
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    sentinel = Watchdog(threading.Event(), threading.Event(), uuid.uuid4(), start=False)
    for number, handler in handlers.items():
        signal.signal(number, handler)
    try:
        sentinel.start()
    finally:
        _end_descendants()


def alive() -> dict[str, bool]:
    """Which queues have workers, on any machine."""
    beating = cache.get_many([f"workers:{queue}" for queue in QUEUES])
    return {queue: f"workers:{queue}" in beating for queue in QUEUES}


class Watchdog(Sentinel):
    moving_at = beat_at = 0.0

    def spawn_process(self, target: Any, *args: Any) -> Any:
        """A fast worker is a new interpreter, since macOS ends a fork that uses its frameworks, as TLS and proxies do.

        The other processes speak only to the database and the broker, and save memory by being forks.
        """
        if target is not worker or Conf.CLUSTER_NAME != "fast":
            return super().spawn_process(target, *args)
        process: Any = multiprocessing.Process(target=fast_worker.work, args=args, daemon=True)
        _, _, process.timer, _ = args
        self.pool.append(process)
        process.start()
        return process

    def reincarnate(self, process: Any) -> None:
        # If it was idle, it may have held the lock on the cluster's queue; if busy, it has left its job behind.
        if (process.exitcode or 0) < 0:
            raise Refusal("A process of the cluster was killed, so the cluster must start again.")
        super().reincarnate(process)

    def status(self) -> str:
        """The sentinel asks for this on each of its rounds."""
        now = time.monotonic()
        if self.task_queue.empty() or all(each.timer.value != IDLE for each in self.pool):
            self.moving_at = now
        elif now - self.moving_at > STALL_SECONDS:
            raise Refusal("The cluster has stalled: tasks are waiting while workers are idle.")
        if now - self.beat_at > HEARTBEAT_SECONDS:
            self.beat_at = now
            with suppress(Error):
                self._beat()
            connection.close()
        return super().status()

    def _beat(self) -> None:
        clock.recover()
        storage.delete_old_copies()  # `tidy` may run on another machine.
        cache.set(f"workers:{Conf.CLUSTER_NAME}", True, 3 * HEARTBEAT_SECONDS)
        if Conf.CLUSTER_NAME == "slow" and self.task_queue.empty():
            runner.resume()


def _end_descendants() -> None:
    """But for Python's tracker of semaphores, which removes them once we have gone."""
    remaining = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "resource_tracker" not in "".join(child.cmdline()):
                remaining.append(child)
    for number in (signal.SIGTERM, signal.SIGKILL):
        for process in remaining:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        _, remaining = psutil.wait_procs(remaining, timeout=1)

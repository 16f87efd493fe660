"""One of gunicorn's workers, in the new interpreter that took the place of the master's fork."""

import os
import time
from contextlib import suppress
from threading import Thread

from django.db import Error, connections
from django.urls import get_resolver
from gunicorn.sock import create_sockets

from catalog.text.encoder import EncoderUnavailable, English
from recommender import serving
from recommender.picks import NoModel
from unstarred_site.operations import erasure
from unstarred_site.services.buffering import BufferingWorker
from unstarred_site.services.web import Gunicorn

ERASE_SECONDS = 6 * 3600


def work(age: int, master: int, heartbeat: int, *listeners: int) -> None:
    """`heartbeat` and `listeners` are the files that the master left open."""
    get_resolver().check()  # Imports the views before a visitor needs them.
    app = Gunicorn(post_worker_init=_start_threads)
    log = app.cfg.logger_class(app.cfg)
    sockets = create_sockets(app.cfg, log, listeners)
    worker = BufferingWorker(age, master, sockets, app, app.cfg.timeout / 2, app.cfg, log)
    os.dup2(heartbeat, worker.tmp.fileno())
    worker.pid = os.getpid()
    worker.init_process()


def _start_threads(worker: BufferingWorker) -> None:
    for target in (_warm_up, _keep_erasing):
        Thread(target=target, daemon=True).start()


def _keep_erasing() -> None:
    """`tidy` does this too, but only on the machine that it runs on."""
    while True:
        time.sleep(ERASE_SECONDS)
        with suppress(Error, OSError):
            erasure.erase_from_home()
        connections.close_all()


def _warm_up() -> None:
    """Load the model before a visitor needs it."""
    import catalog.github.transport  # noqa: F401  Or the first sign-in would wait for githubkit.

    serving.current.prepare()
    with suppress(NoModel, Error):
        serving.current.served()
    connections.close_all()
    with suppress(EncoderUnavailable):
        English(download=True)  # Into this machine's cache, since the jobs may all run on another.

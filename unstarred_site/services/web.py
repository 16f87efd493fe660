"""gunicorn. A chat stream holds one thread for as long as it is open, so each process has many."""

import os
import time
from contextlib import suppress
from threading import Thread
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import Error, connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from catalog.text.encoder import Encoder, EncoderUnavailable
from recommender import serving
from recommender.picks import NoModel
from unstarred_site.operations import erasure
from unstarred_site.services.address import Address
from unstarred_site.services.buffering import BufferingWorker

ONE_THREAD_EACH = ("OMP_NUM_THREADS", "MKL_NUM_THREADS")
ERASE_SECONDS = 6 * 3600


def serve(address: Address) -> None:
    for name in ONE_THREAD_EACH:  # Requests are the parallelism here.
        os.environ.setdefault(name, "1")
    get_resolver().check()  # Imports the views once, for all processes.
    connections.close_all()
    master = os.getpid()
    try:
        _Gunicorn(address).run()
    except SystemExit as end:
        if os.getpid() != master:  # A forked process must not run our callers' clean-up.
            os._exit(end.code if isinstance(end.code, int) else 0)
        raise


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
    """Load the model before a visitor needs it, and after the fork, which torch's threads don't survive."""
    import catalog.github.transport  # noqa: F401  Or the first sign-in would wait for githubkit.

    serving.current.prepare()
    with suppress(NoModel, Error):
        serving.current.served()
    connections.close_all()
    with suppress(EncoderUnavailable):
        Encoder(download=True)  # Into this machine's cache, since the jobs may all run on another.


class _Gunicorn(BaseApplication):
    def __init__(self, address: Address) -> None:
        self.address = address
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": str(self.address),
            "worker_class": BufferingWorker,
            "workers": settings.WEB_PROCESSES,
            "threads": settings.WEB_THREADS,
            "timeout": 120,
            "limit_request_line": 8190,  # The longest search, in Chinese, is over the default.
            "graceful_timeout": 2,
            "control_socket_disable": True,
            "post_worker_init": _start_threads,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return get_wsgi_application()

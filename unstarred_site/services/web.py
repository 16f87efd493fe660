"""gunicorn. A chat stream holds one thread for as long as it is open, so each process has many."""

import os
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from unstarred_site.services.address import Address

ONE_THREAD_EACH = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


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


class _Gunicorn(BaseApplication):
    def __init__(self, address: Address) -> None:
        self.address = address
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": str(self.address),
            "worker_class": "gthread",
            "workers": settings.WEB_PROCESSES,
            "threads": settings.WEB_THREADS,
            "timeout": 120,
            "graceful_timeout": 2,
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return get_wsgi_application()

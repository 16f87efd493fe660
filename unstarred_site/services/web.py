"""gunicorn's master. A chat stream holds one thread for as long as it is open, so each process has many."""

import os
import sys
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from gunicorn.app.base import BaseApplication

from unstarred_site.services.address import Address
from unstarred_site.services.buffering import BufferingWorker


def serve(address: Address) -> None:
    connections.close_all()
    master = os.getpid()
    try:
        Gunicorn(bind=str(address), post_fork=_start_afresh).run()
    except SystemExit as end:
        if os.getpid() != master:  # A forked process must not run our callers' clean-up.
            os._exit(end.code if isinstance(end.code, int) else 0)
        raise


def _start_afresh(master: Any, worker: BufferingWorker) -> None:
    """Replace a fork by a new interpreter: macOS ends a fork that uses its frameworks, as TLS, proxies and torch do."""
    files = [worker.tmp.fileno(), *(listener.fileno() for listener in worker.sockets)]
    for file in files:
        os.set_inheritable(file, True)
    arguments = map(str, [worker.age, worker.ppid, *files])
    os.execv(sys.executable, [sys.executable, "-P", "-m", "unstarred_site.web_process", *arguments])


class Gunicorn(BaseApplication):
    def __init__(self, **options: Any) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        options = {
            "worker_class": BufferingWorker,
            "workers": settings.WEB_PROCESSES,
            "threads": settings.WEB_THREADS,
            "timeout": 120,
            "limit_request_line": 8190,  # The longest search, in Chinese, is over the default.
            "graceful_timeout": 2,
            "control_socket_disable": True,
        }
        for name, value in (options | self.options).items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return get_wsgi_application()

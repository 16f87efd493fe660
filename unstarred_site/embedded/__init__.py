"""An embedded PostgreSQL with pgvector, which runs for as long as any process is using it.

Users hold a shared lock on one file. A detached keeper restarts the server when it dies, and stops it once that lock
can be had exclusively. The kernel drops the lock of a killed process, so no count of users can go stale.
"""

import fcntl
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from catalog.errors import Refusal
from unstarred_site.embedded.server import ROLE, Server
from unstarred_site.environment import PACKAGE

START_SECONDS = 600  # Recovery after a crash in a large import replays a lot.


@contextmanager
def database(home: Path) -> Iterator[str]:
    """Yield the URL of the home's own server, which is installed, created and started as needed."""
    server = Server(home)
    server.create()
    with server.users_lock.open("a") as users, server.socket_folder() as socket_folder:
        fcntl.flock(users, fcntl.LOCK_SH)
        try:
            _wait_until_ready(server)
            yield f"postgres://{ROLE}@/postgres?{urlencode({'host': socket_folder})}"
        finally:
            if server.pid():
                start_keeper(server)
            # If we were the last, the keeper takes the lock now, and we have it again once the server has stopped.
            fcntl.flock(users, fcntl.LOCK_UN)
            time.sleep(0.05)
            fcntl.flock(users, fcntl.LOCK_SH)


def start_keeper(server: Server) -> subprocess.Popen[bytes] | None:
    if server.has_keeper():
        return None
    command = [sys.executable, "-m", "unstarred_site.embedded.keeper", str(server.home)]
    with server.log.open("ab") as log:
        return subprocess.Popen(
            command, cwd=PACKAGE.parent, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )


def _wait_until_ready(server: Server) -> None:
    keeper = None
    deadline = time.monotonic() + START_SECONDS
    while not (server.has_keeper() and server.is_ready()):
        if (keeper and keeper.poll()) or time.monotonic() > deadline:
            raise Refusal(f"PostgreSQL did not start: {server.last_error()} (from {server.log})")
        if keeper is None or keeper.returncode == 0:
            keeper = start_keeper(server)
        time.sleep(0.03)

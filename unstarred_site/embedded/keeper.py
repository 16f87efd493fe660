"""The process that keeps a home's PostgreSQL running until its last user has gone."""

import fcntl
import os
import shutil
import sys
from pathlib import Path
from threading import Thread

from unstarred_site.embedded.server import Server

MAX_FAILED_STARTS = 25  # A start fails for as long as a killed server's backends linger.
MAX_LOG_BYTES = 5_000_000


def keep(server: Server) -> int:
    with server.users_lock.open("a") as users, server.keeper_lock.open("a") as mine:
        try:
            fcntl.flock(mine, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return 0
        in_use = Thread(target=fcntl.flock, args=(users, fcntl.LOCK_EX), daemon=True)
        in_use.start()
        child, failed_starts = None, 0
        while in_use.is_alive():
            starting_or_running = child and child.poll() is None
            if server.is_ready():
                failed_starts = 0
            elif not starting_or_running and not server.pid():
                if failed_starts == MAX_FAILED_STARTS:
                    return 1
                child, failed_starts = server.start(), failed_starts + 1
            _trim(server.log)
            in_use.join(0.2)
        server.stop()
        if child:
            child.terminate()  # One that is too young to have a pid file.
            child.wait()
    return 0


def _trim(log: Path) -> None:
    if os.fstat(sys.stderr.fileno()).st_size > MAX_LOG_BYTES:
        try:
            shutil.copy(log, f"{log}.1")
        finally:
            os.ftruncate(sys.stderr.fileno(), 0)


if __name__ == "__main__":
    sys.exit(keep(Server(Path(sys.argv[1]))))

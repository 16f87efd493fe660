"""One home's PostgreSQL data folder and the server on it."""

import fcntl
import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from catalog.errors import Refusal
from unstarred_site.embedded.binaries import program

ROLE = "unstarred"
INITDB = f"-U {ROLE} -A trust -E UTF8 --locale=C --locale-provider=builtin --builtin-locale=C.UTF-8".split()
TUNING = """
jit = off
log_checkpoints = off
log_min_error_statement = panic
maintenance_work_mem = 256MB
max_connections = 200
random_page_cost = 1.1
shared_buffers = 256MB
timezone = UTC
work_mem = 16MB
"""
# Only through a socket in the data folder, which nobody else can enter.
PRIVATE = ["-c", "listen_addresses=", "-c", "unix_socket_directories=.", "-p", "5432"]
SOCKET = ".s.PGSQL.5432"
NO_OLD_WAL = ["-c", "wal_recycle=off"]  # A recycled file keeps the rows of people who have left.
MAX_SOCKET_FOLDER = 85  # A socket's whole path must fit in 103 bytes on macOS.


@dataclass(frozen=True)
class Server:
    home: Path

    @property
    def folder(self) -> Path:
        return self.home / "postgres"

    @property
    def log(self) -> Path:
        return self.home / "logs" / "postgres.log"

    @property
    def users_lock(self) -> Path:
        return self.home / "postgres.users"

    @property
    def keeper_lock(self) -> Path:
        return self.home / "postgres.keeper"

    @property
    def mark(self) -> str:
        """A setting that tells this folder from a copy, on the server's command line and in SQL."""
        place = f"{self.folder.resolve()} {self.folder.stat().st_ino}"
        return f"unstarred.folder={sha256(os.fsencode(place)).hexdigest()[:16]}"

    @contextmanager
    def socket_folder(self) -> Iterator[Path]:
        """A name for the folder that libpq accepts: short, and with no comma, which would make it a list."""
        if len(bytes(self.folder)) <= MAX_SOCKET_FOLDER and "," not in str(self.folder):
            yield self.folder
            return
        with tempfile.TemporaryDirectory(prefix="unstarred-", dir="/tmp") as private:
            (link := Path(private, "socket")).symlink_to(self.folder)
            yield link

    def create(self, *, durable: bool = True) -> None:
        """Make the data folder under another name, so that an interrupted attempt leaves nothing to trip over."""
        program("postgres")
        self.log.parent.mkdir(exist_ok=True, mode=0o700)
        with FileLock(self.home / "postgres.lock"):
            if self.folder.exists():
                return
            draft = self.home / "postgres.new"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(mode=0o700)
            if os.geteuid() == 0:
                nobody = pwd.getpwnam("nobody")
                os.chown(draft, nobody.pw_uid, nobody.pw_gid)
            options = INITDB if durable else [*INITDB, "--no-sync"]
            initdb = _launch("initdb", draft, options, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            errors = initdb.communicate()[1].decode(errors="replace")
            if initdb.returncode:
                raise Refusal(f"The database could not be created in {self.home}: {_cause(errors)}")
            with (draft / "postgresql.conf").open("a") as conf:
                conf.write(TUNING if durable else f"{TUNING}fsync = off\n")
            draft.rename(self.folder)

    def start(self) -> subprocess.Popen[bytes]:
        if self._named_server() and not self.pid():  # The folder was copied while that one ran.
            for lock in ("postmaster.pid", f"{SOCKET}.lock"):
                (self.folder / lock).unlink(missing_ok=True)
        return _launch("postgres", self.folder, [*PRIVATE, *NO_OLD_WAL, "-c", self.mark])

    def stop(self) -> None:
        if pid := self.pid():
            os.kill(pid, signal.SIGINT)  # PostgreSQL's "fast" shutdown.
            while self.pid() == pid:
                time.sleep(0.02)

    def pid(self) -> int | None:
        """The live server's. The file outlasts a crash and goes along with a copy, so it may name another program."""
        with suppress(psutil.Error):
            if (process := self._named_server()) and (self.mark in process.cmdline() or self._answers()):
                return process.pid
        return None

    def is_ready(self) -> bool:
        return self._pid_file()[7:8] == ["ready"] and self.pid() is not None

    def has_keeper(self) -> bool:
        with self.keeper_lock.open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def last_error(self) -> str:
        return _cause(self.log.read_text(errors="replace"))

    def _named_server(self) -> psutil.Process | None:
        with suppress(IndexError, ValueError, psutil.Error):
            process = psutil.Process(int(self._pid_file()[0]))
            if process.name() == "postgres" and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def _answers(self) -> bool:
        """A server lacks the mark if an earlier release started it, or if its folder has been moved since."""
        with self.socket_folder() as folder, socket.socket(socket.AF_UNIX) as client:
            return client.connect_ex(str(folder / SOCKET)) == 0

    def _pid_file(self) -> list[str]:
        try:
            return [line.strip() for line in (self.folder / "postmaster.pid").read_text().splitlines()]
        except FileNotFoundError:
            return []


def _launch(name: str, folder: Path, options: list[str], **process: Any) -> subprocess.Popen[bytes]:
    """PostgreSQL won't run as root, so it runs as the folder's owner, who may be barred from the folders above it.

    It starts inside the folder and names it through /proc, which passes through none of them.
    """
    path = str(folder)
    if os.geteuid() == 0:
        owner = folder.stat()
        process |= {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
        path = "/proc/self/cwd" if Path("/proc/self/cwd").exists() else path
    command = [str(program(name)), "-D", path, *options]
    # A bare environment keeps our keys from it, and the user's PG* variables too.
    return subprocess.Popen(command, cwd=folder, env={"PATH": os.defpath, "LC_ALL": "C"}, **process)


def _cause(log: str) -> str:
    causes = re.findall(r"(?:FATAL|PANIC|error): +(.*)", log) or log.strip().splitlines() or ["no reason given"]
    return causes[-1]

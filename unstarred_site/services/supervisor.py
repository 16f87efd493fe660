"""Running the web server and the workers under supervisord, so that none of them stays dead or outlives us."""

import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from configparser import ConfigParser
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from django.conf import settings

from catalog.errors import Refusal
from unstarred_site import embedded
from unstarred_site.services.address import Address
from unstarred_site.services.workers import QUEUES

START_SECONDS = 90


def supervise(address: Address, on_ready: Callable[[], None]) -> None:
    """Return on Ctrl-C, SIGTERM or a closed terminal, once every process has ended."""
    logs = settings.HOME / "logs"
    logs.mkdir(exist_ok=True, mode=0o700)
    config = _write_config(logs, address)
    stop_requests = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup means it.
            signal.signal(number, lambda number, _: stop_requests.append(number))

    supervisord, database = _launch(config), embedded.Server(settings.HOME)
    has_own_database = database.has_keeper()
    deadline, ready = time.monotonic() + START_SECONDS, False
    try:
        while not stop_requests:
            if not ready and (ready := _answers(address)):
                on_ready()
            if not ready and (supervisord.poll() is not None or time.monotonic() > deadline):
                raise Refusal(f"The web server did not start. Its log is in {logs}.")
            if supervisord.poll() is not None:
                supervisord.communicate()
                supervisord = _launch(config)
            if has_own_database:
                embedded.start_keeper(database)
            time.sleep(0.5 if ready else 0.1)
    finally:
        supervisord.terminate()
        supervisord.communicate()


def _tethered(command: list[str], signal_name: str) -> list[str]:
    """The command, with a shell beside it that signals their process group once stdin is closed.

    Whoever starts it holds that pipe until the command has ended, or until they are killed themselves.
    The shell forks twice, so that a command which ends its own children spares it.
    """
    script = f'exec 3<&0 </dev/null; ( (read _ <&3; kill -s {signal_name} 0) >/dev/null 2>&1 & ); exec "$@" 3<&-'
    return ["/bin/sh", "-c", script, "tether", *command]


def _launch(config: Path) -> subprocess.Popen[bytes]:
    command = _tethered([sys.executable, "-P", "-m", "supervisor.supervisord", "-c", str(config)], "TERM")
    logs = str(config.parent).replace("%", "%%")  # supervisord expands a program's log path twice.
    environment = {**os.environ, "UNSTARRED_LOGS": logs, "PYTHONUNBUFFERED": "1"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, start_new_session=True)


def _write_config(logs: Path, address: Address) -> Path:
    config = ConfigParser(interpolation=None)
    config["supervisord"] = {
        "nodaemon": "true",
        "silent": "true",
        "logfile": "%(here)s/supervisor.log",
        "logfile_maxbytes": "1MB",
        "logfile_backups": "1",
        "pidfile": "%(here)s/supervisor.pid",
        "nocleanup": "true",
    }
    services = {queue: ["work", queue] for queue in QUEUES}
    services["web"] = ["web", "--host", address.host, "--port", str(address.port)]
    for name, line in services.items():
        config[f"program:{name}"] = {
            "command": shlex.join(_tethered([*settings.COMMAND_LINE, *line], "KILL")).replace("%", "%%"),
            "autorestart": "true",
            "startsecs": "0",  # With this, supervisord never gives up on a program.
            "stopwaitsecs": "4",
            "killasgroup": "true",
            "redirect_stderr": "true",
            "stdout_logfile": f"%(ENV_UNSTARRED_LOGS)s/{name}.log",
            "stdout_logfile_maxbytes": "5MB",
            "stdout_logfile_backups": "1",
        }
    config["group:site"] = {"programs": ",".join(services)}  # A group is stopped all at once.
    with (logs / "supervisord.conf").open("w") as file:
        config.write(file)
    return logs / "supervisord.conf"


def _answers(address: Address) -> bool:
    client = HTTPConnection(address.reachable.host, address.port, timeout=2)
    try:
        client.request("GET", "/healthz")
        return client.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        client.close()

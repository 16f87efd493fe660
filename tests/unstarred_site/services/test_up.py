import signal
import socket
import subprocess
import sys
import threading
import uuid
from contextlib import suppress
from types import SimpleNamespace

import httpx
import psutil
import pytest

from catalog.errors import Refusal
from unstarred_site.services import supervisor, workers
from unstarred_site.services.address import Address

RUN_A_TASK = "from django_q.tasks import *; print(result(async_task('builtins.abs', -3), wait=90_000))"


def processes_of(home):
    """Whatever was started for this home, orphans included. PostgreSQL is known by its working folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("UNSTARRED_HOME") == str(home) or process.cwd() == str(home / "postgres"):
                found.append(process)
    return found


def test_a_fresh_site_starts_survives_a_killed_web_server_and_leaves_nothing(unstarred, tmp_path, until):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    home, url = tmp_path / "my 100% home", f"http://127.0.0.1:{port}"
    settings = {"UNSTARRED_HOME": str(home), "DATABASE_URL": "", "UNSTARRED_WEB_PROCESSES": "1", "HF_HUB_OFFLINE": "1"}

    def health():
        with suppress(httpx.TransportError):
            return browser.get(f"{url}/healthz").json()

    with unstarred("--port", port, wait=False, **settings) as up, httpx.Client(trust_env=False, timeout=60) as browser:
        try:
            assert up.stdout.readline() == f"unstarred is at {url}\n"
            browser.get(up.stdout.readline().split()[-1])
            until(lambda: health() == {"status": "ok", "workers": {"fast": True, "slow": True}})

            assert unstarred("shell", "-v0", "-c", RUN_A_TASK, **settings).stdout == "3\n"
            commands = {process: " ".join(process.cmdline()) for process in processes_of(home)}
            web = [process for process, line in commands.items() if "unstarred_site.web_process" in line]
            assert len(web) == 1  # It and the fast workers are no bare forks, which macOS would end.
            assert sum("multiprocessing.spawn" in line for line in commands.values()) == 2
            web.append(web[0].parent())
            web[-1].kill()
            until(lambda: not set(web) & set(processes_of(home)))
            until(health)
            assert "Run refresh" in browser.get(f"{url}/admin/catalog/job/").text
            longest = browser.get(f"{url}/api/v1/search", params={"q": "文" * 500, "limit": 0})
            assert longest.json()["detail"].startswith("limit")  # It got past gunicorn.
        finally:
            up.send_signal(signal.SIGINT)
        assert up.wait() == 0
    until(lambda: not processes_of(home))


def test_a_services_orphans_end_with_it_even_if_it_ends_its_children_first(until):
    script = """if True:
        import os, psutil
        os.system("sleep 600 >/dev/null & echo $!")
        for child in psutil.Process().children():
            child.kill()"""
    command = supervisor._tethered([sys.executable, "-c", script], "KILL")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as service:
        orphan = psutil.Process(int(service.stdout.readline()))
        service.wait()

    def has_ended():
        with suppress(psutil.NoSuchProcess):
            return orphan.status() == psutil.STATUS_ZOMBIE
        return True

    assert until(has_ended)


def test_a_taken_port_is_refused(taken_port):
    with pytest.raises(Refusal, match=f"Port {taken_port} is taken"):
        Address("127.0.0.1", taken_port).require_free()


class TestWatchdog:
    @pytest.fixture
    def watchdog(self, transactional_db):
        return workers.Watchdog(threading.Event(), threading.Event(), uuid.uuid4(), start=False)

    def worker(self, timer):
        return SimpleNamespace(timer=SimpleNamespace(value=timer), exitcode=-signal.SIGKILL)

    def test_tasks_that_wait_for_busy_workers_are_no_stall_but_beside_an_idle_one_they_are(self, watchdog, monkeypatch):
        monkeypatch.setattr(workers, "STALL_SECONDS", 0)
        watchdog.task_queue.put("task")
        watchdog.pool = [self.worker(600)]
        watchdog.status()
        assert workers.alive() == {"fast": True, "slow": False}
        watchdog.pool.append(self.worker(workers.IDLE))
        with pytest.raises(Refusal, match="stalled"):
            watchdog.status()

    def test_a_killed_worker_ends_the_cluster(self, watchdog):
        watchdog.pool = [self.worker(workers.IDLE)]
        with pytest.raises(Refusal, match="was killed"):
            watchdog.reincarnate(watchdog.pool[0])

import os
import signal
import stat
import subprocess
import sys
from contextlib import ExitStack

import psycopg
import pytest

from catalog.errors import Refusal
from unstarred_site import embedded
from unstarred_site.embedded import Server


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    private = tmp_path_factory.mktemp("private")
    private.chmod(0o700)
    home = private / "a name, with 100% 'odd' signs é" / ("long" * 30)
    home.mkdir(parents=True, mode=0o700)
    Server(home).create(durable=False)
    return home


def ask(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()[0]


def test_an_awkward_private_home_works_and_stays_private(home):
    with embedded.database(home) as url:
        assert ask(url, "SHOW listen_addresses") == ""
        assert ask(url, "SELECT count(*) FROM pg_available_extensions WHERE name IN ('vector', 'pg_trgm')") == 2
    assert {stat.S_IMODE(path.stat().st_mode) for path in (home, home.parent.parent, home / "postgres")} == {0o700}


def test_the_server_outlives_the_user_who_started_it_but_not_the_last(home, until):
    with ExitStack() as first:
        first.enter_context(embedded.database(home))
        with embedded.database(home) as url:
            first.close()
            assert ask(url, "SELECT 1") == 1
    until(lambda: not Server(home).pid() and not Server(home).has_keeper())


def test_the_server_stops_when_its_last_user_is_killed(home, until):
    script = """if True:
        import pathlib, sys
        from unstarred_site.embedded import database
        with database(pathlib.Path(sys.argv[1])):
            print(flush=True)
            input()"""
    with subprocess.Popen([sys.executable, "-c", script, home], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        user.stdout.readline()
        assert Server(home).is_ready()
        user.kill()
    until(lambda: not Server(home).pid() and not Server(home).has_keeper())


def test_a_killed_server_comes_back_with_its_data(home, until):
    server = Server(home)
    with embedded.database(home) as url:
        with psycopg.connect(url) as connection:
            connection.execute("CREATE TABLE kept AS SELECT 42 AS answer")
        os.kill(killed := server.pid(), signal.SIGKILL)
        until(lambda: server.is_ready() and server.pid() != killed)
        assert ask(url, "SELECT answer FROM kept") == 42


def test_a_stale_pid_file_does_not_get_another_program_signalled(tmp_path):
    server = Server(tmp_path)
    server.folder.mkdir()
    (server.folder / "postmaster.pid").write_text(f"{os.getpid()}\n" + "\n" * 6 + "ready\n")
    assert server.pid() is None
    assert not server.is_ready()


def test_a_server_that_cannot_start_is_explained(tmp_path):
    server = Server(tmp_path)
    server.create(durable=False)
    (server.folder / "PG_VERSION").write_text("9\n")
    with pytest.raises(Refusal, match="did not start: database files are incompatible"), embedded.database(tmp_path):
        pass

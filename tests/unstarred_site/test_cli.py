import errno
import os
import re
import subprocess
import sys

import pytest
from django.core.management import get_commands
from django.db import OperationalError

from unstarred_site import cli


def assert_refused(result, words, status=1):
    assert (result.returncode, len(result.stderr.splitlines())) == (status, 1), result.stderr
    assert words in result.stderr


@pytest.mark.parametrize("args", [["--help"], ["up", "--help"]])
def test_help_needs_no_database_and_writes_nothing(unstarred, tmp_path, args):
    result = unstarred(*args, DATABASE_URL="")
    assert result.returncode == 0
    assert "--port" in result.stdout
    assert not list(tmp_path.iterdir())


def test_the_help_lists_only_commands_that_exist():
    assert set(re.findall(r"^  (\w+)", cli.USAGE, re.MULTILINE)) <= set(get_commands())


def test_starting_django_loads_nothing_heavy():
    heavy = "torch lightgbm implicit pandas duckdb onnxruntime anthropic githubkit rattler"
    script = f"""if True:
        import sys, django, django.core.checks
        django.setup()
        django.core.checks.run_checks()
        print(*set({heavy.split()}) & set(sys.modules))"""
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "unstarred_site.settings"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split() == []


@pytest.mark.skipif(sys.platform != "linux", reason="Reads GNU OpenMP's report.")
def test_training_threads_do_not_spin_while_they_wait():
    script = """if True:
        from unstarred_site.cli import site
        with site(database=False):
            import recommender.engine.models.ranker, threadpoolctl
            print({pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"})"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("OMP_", "OPENBLAS_"))}
    environment["OMP_DISPLAY_ENV"] = "verbose"
    result = subprocess.run([sys.executable, "-c", script], env=environment, text=True, capture_output=True)
    assert set(re.findall(r"GOMP_SPINCOUNT = '(\w+)'", result.stderr)) == {"0"}
    assert result.stdout == "{1}\n"


def test_a_command_starts_without_importing_the_api(unstarred, new_database):
    result = unstarred("sync", DATABASE_URL=new_database(), PYTHONPROFILEIMPORTTIME="1")
    assert result.returncode == 0
    assert "catalog.jobs" in result.stderr
    assert "unstarred_site.api.views" not in result.stderr


def test_a_bad_setting_in_a_dotenv_file_gets_one_line(unstarred, tmp_path):
    (tmp_path / ".env").write_bytes(b"\xef\xbb\xbfUNSTARRED_PROXIES = two # of them\r\n")
    script = "from unstarred_site import cli, environment; environment.CHECKOUT = None; cli.main()"
    environment = {**os.environ, "UNSTARRED_READ_DOTENV": "true"}
    options = {"env": environment, "cwd": tmp_path, "capture_output": True, "text": True}
    result = subprocess.run([sys.executable, "-c", script, "check"], **options)
    assert_refused(result, "UNSTARRED_PROXIES must be a whole number, 0 or more, not 'two'.")


def test_an_unreachable_database_gets_one_line_without_the_password(unstarred, tmp_path):
    result = unstarred("tidy", DATABASE_URL=f"postgres://me:hunter2@/db?host={tmp_path}")
    assert_refused(result, "The database is not available", os.EX_TEMPFAIL)
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)),
        OperationalError('could not extend file "base/5/1": No space left on device\nHINT: Check free disk space.'),
    ],
)
def test_a_full_disk_is_named(error):
    assert cli.explain(error).startswith("The disk is full.")


def test_a_bug_keeps_its_traceback():
    assert cli.explain(KeyError("oops")) is None


def test_production_settings_pass_the_deployment_checks(unstarred):
    settings = {"UNSTARRED_URL": "https://stars.example", "SECRET_KEY": os.urandom(32).hex()}
    result = unstarred("check", "--deploy", "--fail-level", "WARNING", **settings)
    assert result.returncode == 0, result.stderr

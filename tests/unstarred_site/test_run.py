"""./run's choice of Python, among stand-ins that claim other versions and install nothing."""

import os
import shutil
import subprocess
import sys

import pytest

from unstarred_site.environment import CHECKOUT

PYTHON = """#!/bin/sh
case "$1 $2" in
    "-c import pip") ;;
    -c*) exec {real} -S -c "import sys, sysconfig; sysconfig.get_config_vars(); sys.version_info = (3, {minor}, 0)
$2" ;;
    "-m venv") mkdir -p "$4/bin" && cp "$0" "$4/bin/python" ;;
    "-m pip") ;;
    *) echo "ran on 3.{minor}" ;;
esac
"""


@pytest.fixture
def run(tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    for tool in ("cat", "cksum", "cp", "cut", "dirname", "mkdir", "tee"):
        (tools / tool).symlink_to(shutil.which(tool))
    for name in ("run", "constraints.txt", "pyproject.toml"):
        shutil.copy(CHECKOUT / name, tmp_path)

    def run(pythons, macos=""):
        scripts = {name: PYTHON.format(real=sys.executable, minor=minor) for name, minor in pythons.items()}
        scripts["bin/uname"] = f"#!/bin/sh\necho {'Darwin' if macos else 'Linux'}"
        scripts["bin/sw_vers"] = f"#!/bin/sh\necho {macos}"
        for name, script in scripts.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(script)
            (tmp_path / name).chmod(0o755)
        return subprocess.run([tmp_path / "run"], env=os.environ | {"PATH": str(tools)}, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("pythons", "chosen"),
    [
        ({"bin/python3": 12, "bin/python3.14": 14}, 12),
        ({"bin/python3": 15, "bin/python3.13": 13}, 13),
        ({"bin/python3": 9, "bin/python3.11": 11}, 11),
        ({".venv/bin/python": 15, "bin/python3": 15, "bin/python3.14": 14}, 14),
        ({".venv/bin/python": 11, "bin/python3": 13}, 11),
    ],
)
def test_it_picks_a_python_that_the_pins_support_and_replaces_a_venv_that_has_another(run, pythons, chosen):
    assert run(pythons, macos="15.2").stdout == f"ran on 3.{chosen}\n"


def test_without_one_it_says_which_to_install_and_makes_no_venv(run, tmp_path):
    result = run({"bin/python3": 15})
    assert result.returncode == 1
    assert "Python 3.11 to 3.14" in result.stderr
    assert not (tmp_path / ".venv").exists()


def test_an_old_macos_is_named(run):
    assert run({"bin/python3": 13}, macos="13.6.1").stderr == "unstarred needs macOS 14 or later.\n"

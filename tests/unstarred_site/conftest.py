import os
import socket
import subprocess
import time
import uuid
from urllib.parse import urlsplit

import psycopg
import pytest
from django.conf import settings


@pytest.fixture
def unstarred(tmp_path):
    """Runs the real command, in a home of its own."""

    def run(*args, wait=True, **variables):
        environment = {**os.environ, "UNSTARRED_HOME": str(tmp_path / "home"), "SECRET_KEY": "", **variables}
        options = {
            "env": environment,
            "cwd": tmp_path,
            "text": True,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        return (subprocess.run if wait else subprocess.Popen)([*settings.COMMAND_LINE, *map(str, args)], **options)

    return run


@pytest.fixture
def new_database():
    """Gives the URL of another empty database on the tests' server."""
    url = os.environ["DATABASE_URL"]

    def create():
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(url, autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name}")
        return urlsplit(url)._replace(path=f"/{name}").geturl()

    return create


@pytest.fixture
def models_folder(tmp_path, settings):
    storage = {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = {**settings.STORAGES, "default": storage}
    return tmp_path / "files"


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (result := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return result

    return wait

"""`unstarred up` against the loopback GitHub, for the benchmarks that need both."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))  # The loopback GitHub is one of the tests' fixtures.

from tests.fixtures.github_server import CLIENT_ID, CLIENT_SECRET, GitHub, real_latency

__all__ = ["CLIENT_ID", "CLIENT_SECRET", "GitHub", "real_latency", "running_site"]


@contextmanager
def running_site(github: GitHub, home: Path | None, **settings: str) -> Iterator[str]:
    """Yield its address once it answers. Meanwhile `unstarred_site.cli.site()` here opens the same database."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    for name in list(os.environ):
        if name.startswith(("UNSTARRED_", "GITHUB_", "ANTHROPIC_", "DATABASE_URL", "REDIS_")):
            del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="unstarred-") as fresh:
        os.environ.update({"ANTHROPIC_BASE_URL": github.url} | settings)
        os.environ.update(UNSTARRED_HOME=str(home or fresh), UNSTARRED_READ_DOTENV="false")
        os.environ.update(GITHUB_URL=github.url, GITHUB_API_URL=github.url)
        command = [sys.executable, "-m", "unstarred_site", "up", "--port", str(port)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as up:
            try:
                if not any(line.startswith("unstarred is at") for line in up.stdout or ()):
                    sys.exit("The site did not start.")
                yield f"http://127.0.0.1:{port}"
            finally:
                up.send_signal(signal.SIGINT)
                up.communicate()

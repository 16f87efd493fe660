"""The site's settings with a throwaway home and database, and every outside service on loopback."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from unstarred_site import postgres

_home = Path(tempfile.mkdtemp(prefix="unstarred-test-"))
_home.chmod(0o711)
atexit.register(shutil.rmtree, _home)
os.environ.update(
    UNSTARRED_HOME=str(_home),
    DATABASE_URL=postgres.start(_home / "postgres"),
    GITHUB_URL="http://127.0.0.1:9",
    GITHUB_API_URL="http://127.0.0.1:9",
    GITHUB_TOKEN="",
    GITHUB_CLIENT_ID="",
    GITHUB_CLIENT_SECRET="",
    ANTHROPIC_BASE_URL="http://127.0.0.1:9",
    ANTHROPIC_API_KEY="",
)
atexit.register(postgres.stop, _home / "postgres")

from unstarred_site.settings import *  # noqa: E402, F403

"""The site's settings with a throwaway home and database, and every outside service on loopback."""

import atexit
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from unstarred_site import embedded
from unstarred_site.threads import limit_threads

_cleanup = ExitStack()
atexit.register(_cleanup.close)
_home = Path(_cleanup.enter_context(tempfile.TemporaryDirectory(prefix="unstarred-test-")))
embedded.Server(_home).create(durable=False)

GIVEN_ENVIRONMENT = dict(os.environ)  # For `--live` alone.
for _name in list(os.environ):
    if _name.startswith(("UNSTARRED_", "GITHUB_", "ANTHROPIC_", "REDIS_", "PG")):
        del os.environ[_name]
os.environ.update(
    UNSTARRED_HOME=str(_home),
    UNSTARRED_READ_DOTENV="false",
    SECRET_KEY="only-for-tests-" * 4,
    DATABASE_URL=_cleanup.enter_context(embedded.database(_home)),
    GITHUB_URL="http://127.0.0.1:9",
    GITHUB_API_URL="http://127.0.0.1:9",
    UNSTARRED_GRAPH_URL="http://127.0.0.1:9",
    UNSTARRED_TRENDING_URL="http://127.0.0.1:9",
    ANTHROPIC_BASE_URL="http://127.0.0.1:9",
)
limit_threads(to_one=True)  # Tests are the parallelism here, and a model comes out the same on any number of cores.

from unstarred_site.settings import *  # noqa: E402, F403

DATABASES["default"]["CONN_MAX_AGE"] = 0  # noqa: F405  The live server's threads would leave theirs open.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

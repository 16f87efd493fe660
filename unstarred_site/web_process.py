"""What each process of the web server runs. Its master has made the database ready."""

import os
import sys
from contextlib import suppress

from unstarred_site.cli import site

if __name__ == "__main__":
    with site(database=False, one_thread=True), suppress(SystemExit):
        from unstarred_site.services import web_worker

        web_worker.work(*map(int, sys.argv[1:]))
    os._exit(0)  # A normal exit would wait for every open stream.

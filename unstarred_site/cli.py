"""The `unstarred` command."""

import os
import sys
from pathlib import Path


def main() -> None:
    from django.core.management import execute_from_command_line

    from unstarred_site import postgres

    if "DATABASE_URL" not in os.environ:
        os.environ["DATABASE_URL"] = postgres.start(Path(os.environ["UNSTARRED_HOME"]) / "postgres")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "unstarred_site.settings")
    execute_from_command_line(sys.argv)

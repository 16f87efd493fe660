"""The `unstarred` command: Django's management commands, with the database ready and failures in one line."""

import errno
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, ManagementUtility
from django.db import InterfaceError, OperationalError, connections
from psycopg import OperationalError as DriverError

from catalog.errors import Refusal
from unstarred_site import embedded, environment
from unstarred_site.threads import limit_threads

USAGE = """\
usage: unstarred [COMMAND] [OPTIONS]

  up [--port 8000]     run the site and its workers until Ctrl-C (the default)
  import_stars FILE    add stars from Parquet, CSV, JSON or JSON Lines
  import_contest DIR   add the files of the 2009 GitHub contest
  import_graph PATH    add the co-star graph from a folder or tarball
  import_trending PATH add GitHub's trending lists from a folder or tarball
  fetch_public         download both of those, as the workers do
  crawl                find people on GitHub and fetch their stars
  fingerprint          have Claude describe READMEs
  refresh              bring the shelves up to date without training
  train                train, evaluate and register a model version
  evaluate             compare the recommender with its baselines
  recommend            write shelves as CSV or JSON
  search WORDS         search the catalogue or your stars, as a table or JSON
  similar REPO         list the repos that resemble one
  mcp                  serve the librarian's tools to a coding agent, over stdio
  operator_link        print a link that signs you in as admin
  invite NAME          print a link that gives a friend an account
  doctor               check the database, GitHub, the public data and Claude
  backup FILE          save the database, models and secret key
  restore FILE         load a backup
  web, work QUEUE      run only the web server, or only one queue's workers

`unstarred COMMAND --help` gives a command's options, and `unstarred help` lists Django's commands too.
Settings come from the environment or a .env file; none is needed to start."""

NO_DATABASE = "The database is not available"
NEED_NO_DATABASE = {"check", "collectstatic", "diffsettings", "help", "version", "--version"}
NEED_NO_MIGRATION = {"dbshell", "makemigrations", "migrate", "restore", "showmigrations", "sqlmigrate"}


def main() -> None:
    args = sys.argv[1:]
    if args in (["-h"], ["--help"]):
        return print(USAGE)
    if not args or (args[0].startswith("-") and args[0] not in NEED_NO_DATABASE):
        args = ["up", *args]
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that clean-up runs.
    try:
        _execute(args)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)  # A normal exit would try the pipe again, and complain.
    except Exception as error:
        if "--traceback" in args or not (message := explain(error)):
            raise
        print(" ".join(message.split()), file=sys.stderr)
        sys.exit(os.EX_TEMPFAIL if message.startswith(NO_DATABASE) else 1)  # The workers try the former again.


@contextmanager
def site(*, database: bool = True, migrate: bool = True, one_thread: bool = False) -> Iterator[None]:
    """Set Django up as every command has it. Scripts and benchmarks begin with `with site():`."""

    environment.load_dotenv()
    os.environ["DJANGO_SETTINGS_MODULE"] = "unstarred_site.settings"
    limit_threads(to_one=one_thread)
    with ExitStack() as stack:
        if database:
            home = environment.prepare_home()
            if not os.environ.get("DATABASE_URL", "").strip():
                url = stack.enter_context(embedded.database(home))
                os.environ["DATABASE_URL"] = url  # For the settings, and for the processes that we start.
                stack.callback(os.environ.pop, "DATABASE_URL")
        django.setup()
        gc.freeze()  # Forked workers go on sharing these pages, since the collector won't write to them.
        stack.callback(connections.close_all)
        if database:
            from unstarred_site.operations import ownership, schema  # Models need Django set up.

            ownership.claim_database()
            if migrate:
                ownership.require_key(settings.SECRET_KEY)
                schema.prepare()
                ownership.mark_key(settings.SECRET_KEY)
        yield


def explain(error: Exception) -> str | None:
    """What to say about a failure that is no bug of ours."""

    from catalog.text.encoder import EncoderUnavailable  # numpy must load after `site` has limited its threads.

    if isinstance(error, Refusal | ImproperlyConfigured | EncoderUnavailable):
        return str(error)
    if os.strerror(errno.ENOSPC) in str(error) or os.strerror(errno.EDQUOT) in str(error):
        return f"The disk is full. Free some space and run the command again. ({str(error).splitlines()[0]})"
    if isinstance(error, OperationalError | InterfaceError | DriverError):
        return f"{NO_DATABASE}: {str(error).splitlines()[0]}"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    return None


def _execute(args: list[str]) -> None:

    class WithoutChecks(ManagementUtility):
        def fetch_command(self, subcommand: str) -> BaseCommand:
            command = super().fetch_command(subcommand)
            command.requires_system_checks = []  # They import every view. `unstarred check` still runs them.
            return command

    if args[0] == "test":
        raise Refusal("Run the tests from a checkout, with ./run test.")
    database = args[0] not in NEED_NO_DATABASE and not {"-h", "--help"} & set(args)
    with site(database=database, migrate=args[0] not in NEED_NO_MIGRATION, one_thread=args[0] == "recommend"):
        WithoutChecks(["unstarred", *args]).execute()

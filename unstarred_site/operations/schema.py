"""Bringing the database and the model files up to date before a command uses them."""

import sys
import time

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from catalog.jobs.locks import try_lock
from recommender.versions import storage
from unstarred_site.operations import clock, withdrawals


def prepare() -> None:
    migrate()
    clock.recover()
    if originals := storage.adopt():
        print(
            f"This site's model files are now in {storage.own_folder()} within UNSTARRED_MODELS. "
            f"Delete the originals, unless another site uses them: {', '.join(originals)}",
            file=sys.stderr,
        )
    withdrawals.apply()


def migrate() -> None:
    while is_outdated():
        with try_lock("migrate") as taken:
            if taken:
                print("Updating the database.", file=sys.stderr)
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
                call_command("createcachetable", verbosity=0)
                return
        time.sleep(0.2)


def is_outdated() -> bool:
    executor = MigrationExecutor(connection)
    pending = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return bool(pending) or settings.CACHE_TABLE not in connection.introspection.table_names()

"""Which database, and which tables in it, are this site's. `recommender.storage` says the same of model files."""

import re

from django.apps import apps
from django.conf import settings
from django.core.cache import cache
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils.crypto import salted_hmac

from catalog.errors import Refusal
from unstarred_site.environment import env

MARK = ("catalog", "0001_extensions")  # The first migration that is applied, and so in any database that we have begun.
KEY_MARK = "secret-key-mark"
MIGRATIONS_TABLE = "django_migrations"
VECTOR_TABLE = re.compile(r"recommender_vectors_[0-9a-f]{32}")


def require_own_database() -> None:
    """A database is ours if it has our mark, and free to take if it has nothing."""
    with connection.cursor() as cursor:
        cursor.execute(
            r"""SELECT oid::regclass::text FROM pg_class
                WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
                  AND relnamespace::regnamespace::text !~ '^(pg_|information_schema$)'
                  AND oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e')
                ORDER BY 1"""
        )
        tables = [name for (name,) in cursor]
    applied = MigrationRecorder(
        connection
    ).applied_migrations()  # After the tables, as another process may be adding them.
    if MARK not in applied and (applied or set(tables) - {MIGRATIONS_TABLE}):
        raise Refusal(
            f"DATABASE_URL names a database that another application is using: it has the table {tables[0]}. "
            "Give unstarred an empty one."
        )


def require_key(*keys: str) -> None:
    """A home that has generated a key of its own is another site, and this database is not its to change.

    A key that the operator has set is taken as meant, so that it can be replaced.
    """
    if env.str("SECRET_KEY", "") or settings.CACHE_TABLE not in connection.introspection.table_names():
        return
    if cache.get(KEY_MARK) not in (None, *map(_digest, keys)):
        raise Refusal(
            f"This database is in use with another secret key than that of {settings.HOME}. For a separate site, "
            "take DATABASE_URL out of the environment and of .env. For one site, set SECRET_KEY to the same value on "
            "every machine: a generated one is in the file secret_key in the first machine's UNSTARRED_HOME."
        )


def mark_key(key: str, *, replace: bool = False) -> None:
    (cache.set if replace else cache.add)(KEY_MARK, _digest(key), None)


def _digest(key: str) -> str:
    return salted_hmac("unstarred_site.services.secret", "", key, algorithm="sha256").hexdigest()


def own_tables() -> list[str]:
    """Another application may have put its own beside them."""
    ours = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    ours |= {MIGRATIONS_TABLE, settings.CACHE_TABLE}
    return [name for name in connection.introspection.table_names() if name in ours or VECTOR_TABLE.fullmatch(name)]

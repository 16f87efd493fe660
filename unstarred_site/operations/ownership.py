"""Which database, and which tables in it, are this site's. The model storage says the same of its files."""

import re

from django.apps import apps
from django.conf import settings
from django.core.cache import cache
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils.crypto import salted_hmac

from catalog.errors import Refusal
from catalog.jobs.locks import lock
from unstarred_site.environment import env
from unstarred_site.operations import rights

MARK = ("catalog", "0001_extensions")  # A migration, so that every release's databases and backups have it.
KEY_MARK = "secret-key-mark"
MIGRATIONS_TABLE = "django_migrations"
VECTOR_TABLE = re.compile(r"recommender_vectors_[0-9a-f]{32}")


def claim_database() -> None:
    """A database is ours if it has our mark. An empty one gets it before anything else, in case that fails."""
    with transaction.atomic():
        lock("claim")
        applied = MigrationRecorder(connection).applied_migrations()
        if MARK in applied:
            return
        if (tables := _all_tables()) and (applied or tables != [MIGRATIONS_TABLE]):
            raise Refusal(
                f"DATABASE_URL names a database that another application is using: it has the table {tables[0]}. "
                "Give unstarred an empty one."
            )
        rights.require()
        MigrationExecutor(connection).migrate([MARK])


def _all_tables() -> list[str]:
    """In any schema, but for those that extensions bring."""
    with connection.cursor() as cursor:
        cursor.execute(
            r"""SELECT oid::regclass::text FROM pg_class
                WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
                  AND relnamespace::regnamespace::text !~ '^(pg_|information_schema$)'
                  AND oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e')
                ORDER BY 1"""
        )
        return [name for (name,) in cursor]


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

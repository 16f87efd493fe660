"""Named locks across all machines. PostgreSQL releases one when its holder dies, however it dies."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from zlib import crc32

from django.db import DatabaseError, connection, connections

NAMESPACE = 0x5AA5


def lock(name: str, shared: bool = False) -> None:
    """Wait for a lock, and hold it until the current transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_advisory_xact_lock{'_shared' * shared}(hashtextextended(%s, 0))", [name])


@contextmanager
def try_lock(name: str) -> Iterator[bool]:
    """Yield whether the lock was free. It has a connection of its own, untouched by the caller's transactions."""
    with closing(connections.create_connection("default")) as own, own.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s, %s)", _key(name))
        (taken,) = cursor.fetchone()
        try:
            yield taken
        finally:
            with suppress(DatabaseError):  # Closing releases it too, but only a moment after we return.
                cursor.execute("SELECT pg_advisory_unlock_all()")


def is_locked(name: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = database
               WHERE locktype = 'advisory' AND datname = current_database() AND classid = %s AND objid = %s""",
            _key(name),
        )
        return cursor.rowcount > 0


def _key(name: str) -> tuple[int, int]:
    return NAMESPACE, crc32(name.encode()) >> 1

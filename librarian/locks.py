from django.db import connection


def lock(name: str) -> None:
    """Hold a lock, across every machine, until the current transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"librarian.{name}"])

"""What the site needs of a PostgreSQL server that is not its own. Each refusal gives the statement to run."""

from django.db import ProgrammingError, connection, transaction

from catalog.errors import Refusal

EXTENSIONS = ("vector", "pg_trgm")
RIGHTS = """
    SELECT quote_ident(current_user), quote_ident(current_database()), quote_ident(coalesce(current_schema, 'public')),
        has_schema_privilege(current_schema, 'CREATE'), has_database_privilege(current_database(), 'TEMPORARY'),
        (SELECT string_to_array(coalesce(installed_version, default_version), '.')::int[] >= '{0, 8}'
         FROM pg_available_extensions WHERE name = 'vector')
"""


def require() -> None:
    """The extensions are created, if they are missing and this role may."""
    with connection.cursor() as cursor:
        cursor.execute(RIGHTS)
        role, database, schema, may_create, may_use_temporary, has_pgvector = cursor.fetchone()
    if not has_pgvector:
        raise Refusal("The PostgreSQL server at DATABASE_URL needs the pgvector extension, 0.8 or later.")
    denied, statements = [], []
    for extension in EXTENSIONS:
        try:
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute(f"CREATE EXTENSION IF NOT EXISTS {extension}")
        except ProgrammingError as error:
            denied.append(f" PostgreSQL says: {str(error).splitlines()[0]}.")
            statements.append(f"CREATE EXTENSION {extension};")
    if not may_create:
        statements.append(f"GRANT USAGE, CREATE ON SCHEMA {schema} TO {role};")
    if not may_use_temporary:
        statements.append(f"GRANT TEMPORARY ON DATABASE {database} TO {role};")
    if statements:
        raise Refusal(
            f"The role {role} in DATABASE_URL lacks some rights.{''.join(denied[:1])} "
            f"Have a superuser run this in the database {database}: {' '.join(statements)}"
        )

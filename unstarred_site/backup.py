"""One zip file with the database, the model files and the secret key, which opens the stored GitHub tokens."""

import os
import shutil
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from psycopg.conninfo import make_conninfo

from catalog.errors import Refusal
from catalog.jobs import Progress
from unstarred_site import environment, schema
from unstarred_site.embedded.binaries import program

DATABASE, SECRET, MODELS = "database.sql", "secret_key", "models/"
# Rows that describe this installation's running processes, and would mislead another.
TRANSIENT = [settings.CACHE_TABLE, "django_q_ormq", "catalog_jobrequest", "catalog_job"]
ONLY_FROM_POSTGRESQL_17 = b"SET transaction_timeout = 0;"


def backup(file: Path, progress: Progress) -> None:
    if file.exists():
        raise Refusal(f"{file} exists already. Choose another name.")
    with tempfile.NamedTemporaryFile(dir=file.parent, prefix=f"{file.name}.", suffix=".part", delete=False) as draft:
        try:
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                _write(archive, progress)
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).rename(file)
        finally:
            Path(draft.name).unlink(missing_ok=True)


def restore(file: Path, *, replace: bool) -> None:
    """The database changes in one transaction, and only after the whole file has been checked."""
    tables = connection.introspection.table_names()
    if tables and not replace:
        raise Refusal("This database already has data. Add --replace to discard it for the backup's.")
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'"
        )
        if cursor.rowcount > 1:
            raise Refusal("Something else is using the database. Stop the site on every machine first.")
    with _checked(file) as archive:
        key = archive.read(SECRET).decode()
        if environment.env.str("SECRET_KEY", key) != key:
            raise Refusal(f"SECRET_KEY differs from the backup's. Unset it, or set it to the {SECRET} in the zip file.")
        _load(archive, tables)
        environment.store_secret_key(key)
        for name in list(_model_files()):
            default_storage.delete(name)
        for name in archive.namelist():
            if name.startswith(MODELS):
                with archive.open(name) as member:
                    default_storage.save(name.removeprefix(MODELS), File(member))
    schema.migrate()


def _write(archive: ZipFile, progress: Progress) -> None:
    archive.writestr(SECRET, settings.SECRET_KEY)
    progress("Saving the database")
    options = ["--no-owner", "--no-privileges", "--no-comments", *(f"--exclude-table-data={t}" for t in TRANSIENT)]
    with (
        _client("pg_dump", options, stdout=subprocess.PIPE) as dump,
        archive.open(DATABASE, "w", force_zip64=True) as sql,
    ):
        shutil.copyfileobj(dump, sql)
    # After the database, since a model's files are written before the row that names them.
    progress("Saving the model files")
    for name in _model_files():
        with (
            suppress(FileNotFoundError),  # An old snapshot, which a refresh has just deleted.
            default_storage.open(name) as source,
            archive.open(MODELS + name, "w", force_zip64=True) as member,
        ):
            shutil.copyfileobj(source, member)


def _load(archive: ZipFile, old_tables: list[str]) -> None:
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]
    drops = "".join(f"DROP TABLE {connection.ops.quote_name(table)} CASCADE;\n" for table in old_tables)
    with (
        _client("psql", options, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as psql,
        archive.open(DATABASE) as sql,
    ):
        psql.write(
            f"BEGIN;\nSET client_min_messages = error;\n{drops}".encode()
            + sql.read(4096).replace(ONLY_FROM_POSTGRESQL_17, b"")
        )
        shutil.copyfileobj(sql, psql)
        psql.write(b"\nCOMMIT;\nANALYZE;\n")  # If we die before this, psql rolls back.


@contextmanager
def _checked(file: Path) -> Iterator[ZipFile]:
    try:
        archive = ZipFile(file)
        if not {DATABASE, SECRET} <= set(archive.namelist()) or archive.testzip():
            raise BadZipFile
    except (BadZipFile, zlib.error, EOFError):
        raise Refusal(f"{file} is damaged, or was not made by `unstarred backup`. Nothing was changed.") from None
    with archive:
        yield archive


@contextmanager
def _client(name: str, options: list[str], **streams: Any) -> Iterator[IO[bytes]]:
    """The one pipe to or from a PostgreSQL program on our database. The password stays off its command line."""
    parameters = connection.get_connection_params()
    password = parameters.pop("password", "")
    target = make_conninfo(**{key: str(value) for key, value in parameters.items() if isinstance(value, str | int)})
    command = [str(program(name)), "--no-password", f"--dbname={target}", *options]
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        process = subprocess.Popen(command, stderr=errors, env={**os.environ, "PGPASSWORD": password}, **streams)
        with suppress(BrokenPipeError), process:
            yield process.stdin or process.stdout  # type: ignore[misc]
        if process.wait():
            errors.seek(0)
            raise Refusal(f"{name} failed: {errors.read(500)}")


def _model_files(folder: str = "") -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (folder + name for name in files)
        for name in folders:
            yield from _model_files(f"{folder}{name}/")

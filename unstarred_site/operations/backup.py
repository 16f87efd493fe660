"""One zip file with the database, the model files and the secret key, which opens the stored GitHub tokens."""

import os
import shutil
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from hashlib import file_digest
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.db import connection, transaction
from psycopg.conninfo import make_conninfo

from catalog.errors import Refusal
from catalog.jobs.progress import Progress
from catalog.output import replacing
from recommender.models import ModelVersion, Snapshot
from recommender.picks import NoModel
from recommender.versions import registry, storage
from unstarred_site import environment
from unstarred_site.embedded.binaries import program
from unstarred_site.operations import ownership, schema, withdrawals

DATABASE, SECRET, MODELS = "database.sql", "secret_key", "models/"
# Rows that describe this installation's running processes, and would mislead another.
TRANSIENT = [settings.CACHE_TABLE, "django_q_ormq", "catalog_jobrequest", "catalog_job"]
EXTENSIONS = ["vector", "pg_trgm"]
ONLY_FROM_POSTGRESQL_17 = b"SET transaction_timeout = 0;"


def backup(file: Path, progress: Progress) -> None:
    if file.exists():
        raise Refusal(f"{file} exists already. Choose another name.")
    with replacing(file, 0o600) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        _write(archive, progress)


def restore(file: Path, *, replace: bool) -> None:
    """The database changes in one transaction, once the whole file has been checked and its models are in place."""
    has_data = bool(set(ownership.own_tables()) - {ownership.MIGRATIONS_TABLE})
    if has_data and not replace:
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
        ownership.require_key(settings.SECRET_KEY, key)
        if has_data:
            schema.prepare()
            withdrawals.set_aside()
        _unpack_models(archive)
        _load(archive, ownership.own_tables())
        environment.store_secret_key(key)
    schema.prepare()
    ownership.mark_key(key, replace=True)
    registry.keep_only_served()
    storage.delete_abandoned(after=timedelta())


def _write(archive: ZipFile, progress: Progress) -> None:
    """pg_dump shares our transaction's view, so the files are those that its rows name."""
    archive.writestr(SECRET, settings.SECRET_KEY)
    with transaction.atomic(), connection.cursor() as cursor, ExitStack() as opened:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        cursor.execute("SELECT pg_export_snapshot()")
        (view,) = cursor.fetchone()
        # Opened first, since a refresh may delete the snapshot meanwhile.
        files = {name: opened.enter_context(path.open("rb")) for name, path in _model_files(progress)}
        progress("Saving the database")
        options = [
            *("--no-owner", "--no-privileges", "--no-comments", f"--snapshot={view}"),
            *(f"--extension={name}" for name in EXTENSIONS),
            *(f"--table={table}" for table in ownership.own_tables()),
            *(f"--exclude-table-data={table}" for table in TRANSIENT),
        ]
        with (
            _client("pg_dump", options, stdout=subprocess.PIPE) as dump,
            archive.open(DATABASE, "w", force_zip64=True) as sql,
        ):
            shutil.copyfileobj(dump, sql)
        progress("Saving the model files")
        for name, source in files.items():
            with archive.open(MODELS + name, "w", force_zip64=True) as member:
                shutil.copyfileobj(source, member)


def _model_files(progress: Progress) -> Iterator[tuple[str, Path]]:
    """Those of every version and of the served snapshot, checked. Older snapshots may hold people who have left."""
    served, current = ModelVersion.objects.served(), Snapshot.objects.current()
    rows: list[ModelVersion | Snapshot] = [*ModelVersion.objects.all(), *([current] if current else [])]
    for row in rows:
        try:
            yield storage.short_name(row), storage.fetch(row)
        except NoModel as error:
            if row in (served, current):
                raise Refusal(f"Nothing was saved. {error}") from None
            progress(f"{row} is saved without its file, which is lost or damaged.")


def _unpack_models(archive: ZipFile) -> None:
    """Earlier releases packed whatever was in the folder."""
    for member in archive.namelist():
        if member.startswith(MODELS) and storage.SHORT_NAME.fullmatch(name := member.removeprefix(MODELS)):
            with archive.open(member) as content:
                checksum = file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
                if not storage.has(name, checksum):  # It may be in use still.
                    content.seek(0)
                    storage.put(name, content)


def _load(archive: ZipFile, old_tables: list[str]) -> None:
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]
    # Without CASCADE, which would take along another application's views and constraints.
    drops = f"DROP TABLE {', '.join(map(connection.ops.quote_name, old_tables))};\n" if old_tables else ""
    # The rows name files in the folder of the site that made the backup, which may be another.
    renames = "".join(
        f"UPDATE {model._meta.db_table} SET file = '{storage.own_folder()}' || substring(file, '[^/]+/[^/]+$');\n"
        for model in storage.FOLDERS
    )
    with (
        _client("psql", options, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as psql,
        archive.open(DATABASE) as sql,
    ):
        psql.write(
            f"BEGIN;\nSET client_min_messages = error;\n{drops}".encode()
            + sql.read(4096).replace(ONLY_FROM_POSTGRESQL_17, b"")
        )
        shutil.copyfileobj(sql, psql)
        psql.write(
            f"\nRESET search_path;\n{renames}COMMIT;\nANALYZE;\n".encode()
        )  # If we die before this, psql rolls back.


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

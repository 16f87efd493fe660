"""Model and snapshot files, through Django's storage API and checked against their checksums.

The storage may hold anything else, so a site writes and deletes only in a folder of its own.
"""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from hashlib import file_digest, sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection, transaction
from django.utils import timezone

from catalog.jobs.locks import lock
from recommender.models import ModelVersion, Snapshot
from recommender.picks import NoModel

FOLDERS = {ModelVersion: "versions", Snapshot: "snapshots"}
FILE = r"[0-9a-f]{32}\.safetensors"
SHORT_NAME = re.compile(rf"({'|'.join(FOLDERS.values())})/{FILE}")  # Within a site's folder, or a backup.
COPY = re.compile(rf"{FILE}|tmp\w{{8}}")
ABANDONED_AFTER = timedelta(hours=1)  # Far longer than passes between writing a file and saving its row.


def own_folder() -> str:
    """It is named after where the database is, and not by anything in it, which a copy or a backup would share."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT system_identifier, oid, current_setting('unstarred.folder', true)
               FROM pg_control_system(), pg_database WHERE datname = current_database()"""
        )
        return f"unstarred-{sha256(repr(cursor.fetchone()).encode()).hexdigest()[:16]}/"


def short_name(row: ModelVersion | Snapshot) -> str:
    return f"{FOLDERS[type(row)]}/{Path(str(row.file.name)).name}"


def put(short_name: str, content: IO[bytes]) -> str:
    default_storage.delete(name := own_folder() + short_name)
    return default_storage.save(name, File(content))


def has(short_name: str, checksum: str) -> bool:
    with suppress(FileNotFoundError), default_storage.open(own_folder() + short_name) as content:
        return file_digest(content, "sha256").hexdigest() == checksum
    return False


def store(row: ModelVersion | Snapshot, write: Callable[[Path], None]) -> None:
    """Fills in the row's file and checksum, and leaves saving it to the caller."""
    with NamedTemporaryFile(dir=_copies()) as scratch:
        write(path := Path(scratch.name))
        row.checksum = _checksum(path)
        with path.open("rb") as content:
            row.file = put(f"{FOLDERS[type(row)]}/{uuid4().hex}.safetensors", content)


def fetch(row: ModelVersion | Snapshot) -> Path:
    """A path on this machine, which the caller may memory-map."""
    name = str(row.file.name)
    remedy = (
        "Run `unstarred refresh`." if isinstance(row, Snapshot) else "Serve another version, or run `unstarred train`."
    )
    try:
        path = Path(default_storage.path(name)) if isinstance(default_storage, FileSystemStorage) else _copy(name)
        if _checksum(path) == row.checksum:
            return path
    except FileNotFoundError:
        raise NoModel(f"{row} has lost its file. {remedy}") from None
    (_copies() / Path(name).name).unlink(missing_ok=True)
    raise NoModel(f"{row} has a damaged file. {remedy}")


def adopt() -> list[str]:
    """Bring into our folder the files that our rows name outside it, and list the originals that had to stay.

    Such rows come from a home or database that was copied or moved, or from a release that had no folders.
    """
    if not any(_rows_elsewhere()):
        return []
    with transaction.atomic():
        lock("model files")
        originals = set()
        for row in _rows_elsewhere():
            # One that is nowhere to be found is looked for again next time.
            with suppress(FileNotFoundError), default_storage.open(name := str(row.file.name)) as content:
                type(row).objects.filter(pk=row.pk).update(file=put(short_name(row), content))
                originals.add(name)
    for name in filter(_is_ours_alone, set(originals)):
        default_storage.delete(name)
        originals.remove(name)
    return sorted(originals)


def delete(row: ModelVersion | Snapshot) -> None:
    default_storage.delete(own_folder() + short_name(row))


def delete_abandoned(after: timedelta = ABANDONED_AFTER) -> None:
    """Files that a killed run or a restore left without a row."""
    ours = own_folder()
    for model, folder in FOLDERS.items():
        used = {Path(name).name for name in model._default_manager.values_list("file", flat=True)}
        with suppress(FileNotFoundError):
            for file in set(default_storage.listdir(ours + folder)[1]) - used:
                name = f"{ours}{folder}/{file}"
                if re.fullmatch(FILE, file) and timezone.now() - default_storage.get_modified_time(name) >= after:
                    default_storage.delete(name)
    delete_old_copies()


def delete_old_copies() -> None:
    """A process that has one mapped keeps it."""
    for path in _copies().iterdir():
        with suppress(FileNotFoundError):
            age = abs(timezone.now().timestamp() - path.stat().st_mtime)  # The clock may have been ahead.
            if COPY.fullmatch(path.name) and age > ABANDONED_AFTER.total_seconds():
                path.unlink()


def _rows_elsewhere() -> Iterator[ModelVersion | Snapshot]:
    ours = own_folder()
    yield from ModelVersion.objects.exclude(file__startswith=ours).only("file", "checksum")
    yield from Snapshot.objects.exclude(file__startswith=ours).only("file", "checksum")


def _is_ours_alone(name: str) -> bool:
    """The site that this one is a copy of may be using it, unless the whole home came along."""
    if not isinstance(default_storage, FileSystemStorage):
        return False
    in_home = Path(default_storage.path(name)).resolve().is_relative_to(settings.HOME.resolve())
    return in_home and (database_is_embedded() or SHORT_NAME.fullmatch(name) is not None)


def database_is_embedded() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('unstarred.folder', true) IS NOT NULL")
        return cursor.fetchone()[0]


def _copy(name: str) -> Path:
    path = _copies() / Path(name).name
    if not path.exists():
        delete_old_copies()
        with default_storage.open(name) as remote, NamedTemporaryFile(dir=path.parent, delete=False) as partial:
            shutil.copyfileobj(remote, partial)
        Path(partial.name).replace(path)
    return path


def _copies() -> Path:
    (folder := settings.HOME / "copies").mkdir(exist_ok=True)
    return folder


def _checksum(path: Path) -> str:
    with path.open("rb") as content:
        return file_digest(content, "sha256").hexdigest()

"""Model and snapshot files, through Django's storage API and checked against their checksums."""

import shutil
from collections.abc import Callable
from datetime import timedelta
from hashlib import file_digest
from pathlib import Path
from tempfile import NamedTemporaryFile
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.utils import timezone

from recommender.models import ModelVersion, Snapshot
from recommender.picks import NoModel

FOLDERS = {ModelVersion: "versions", Snapshot: "snapshots"}
ABANDONED_AFTER = timedelta(hours=1)  # Far longer than passes between writing a file and saving its row.


def store(row: ModelVersion | Snapshot, write: Callable[[Path], None]) -> None:
    """Fills in the row's file and checksum, and leaves saving it to the caller."""
    with NamedTemporaryFile(dir=_copies()) as scratch:
        write(path := Path(scratch.name))
        row.checksum = _checksum(path)
        with path.open("rb") as content:
            row.file = default_storage.save(f"{FOLDERS[type(row)]}/{uuid4().hex}.safetensors", File(content))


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


def delete_abandoned() -> None:
    """Files that a killed run left without a row."""
    for model, folder in FOLDERS.items():
        used = set(model._default_manager.values_list("file", flat=True))
        for name in {f"{folder}/{name}" for name in default_storage.listdir(folder)[1]} - used:
            if timezone.now() - default_storage.get_modified_time(name) > ABANDONED_AFTER:
                default_storage.delete(name)
    _delete_old_copies()


def _copy(name: str) -> Path:
    path = _copies() / Path(name).name
    if not path.exists():
        _delete_old_copies()
        with default_storage.open(name) as remote, NamedTemporaryFile(dir=path.parent, delete=False) as partial:
            shutil.copyfileobj(remote, partial)
        Path(partial.name).replace(path)
    return path


def _delete_old_copies() -> None:
    """A process that has one mapped keeps it."""
    for path in _copies().iterdir():
        if path.stat().st_mtime < (timezone.now() - ABANDONED_AFTER).timestamp():
            path.unlink(missing_ok=True)


def _copies() -> Path:
    (folder := settings.HOME / "copies").mkdir(exist_ok=True)
    return folder


def _checksum(path: Path) -> str:
    with path.open("rb") as content:
        return file_digest(content, "sha256").hexdigest()

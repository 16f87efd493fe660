"""Writing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex


@contextmanager
def replacing(file: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield a path to write to, which takes the file's place once all of it is on the disk."""
    if file.exists() and not file.is_file():  # A pipe or a device has nothing to lose, and can't be replaced.
        yield file
        return
    file = file.resolve()
    draft = file.with_name(f"{file.name}.{token_hex(4)}.part")
    draft.touch(mode, exist_ok=False)
    try:
        if file.exists():
            shutil.copymode(file, draft)
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)

"""The files of a folder or an archive, read where they lie."""

import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from io import FileIO
from pathlib import Path
from typing import IO

from catalog.errors import Refusal

MAX_FILE = 32 * 2**20
MAX_TOTAL = 2 * 2**30  # Unpacked. The graph is an eighth of this.
MAX_MEMBERS = 1_000_000

Opener = Callable[[], IO[bytes] | None]


@dataclass(frozen=True)
class File:
    match: re.Match[str]  # Of its path.
    open: Opener  # Good until the next file is asked for.

    def read(self) -> bytes:
        try:
            with self.open() as content:  # type: ignore[union-attr]
                return content.read()
        except (EOFError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error):
            raise Refusal(f"The archive is damaged or cut short at {self.match[0]}. Download it again.") from None


def files_in(path: Path, pattern: re.Pattern[str]) -> Iterator[File]:
    """Those whose paths match, at any depth."""
    total = 0
    for count, (name, size, opener) in enumerate(_walk(path) if path.is_dir() else _unpack(path)):
        match = pattern.search(name)
        total += size if match or not path.is_dir() else 0
        if total > MAX_TOTAL or count > MAX_MEMBERS:
            raise Refusal(f"{path} holds more than {MAX_TOTAL // 2**30} GB or {MAX_MEMBERS:,} files.")
        if match and size > MAX_FILE:
            raise Refusal(f"{name} is larger than {MAX_FILE // 2**20} MB.")
        if match:
            yield File(match, opener)


def _walk(folder: Path) -> Iterator[tuple[str, int, Opener]]:
    for parent, _, names in os.walk(folder.resolve(), followlinks=True):
        for file in (Path(parent, name) for name in names):
            yield str(file), file.stat().st_size, partial(FileIO, file)


def _unpack(file: Path) -> Iterator[tuple[str, int, Opener]]:
    try:
        with file.open("rb") as content:
            if zipfile.is_zipfile(content):
                archive = zipfile.ZipFile(content)
                yield from ((each.filename, each.file_size, partial(archive.open, each)) for each in archive.filelist)
                return
        with tarfile.open(file) as tar:
            yield from ((each.name, each.size, partial(tar.extractfile, each)) for each in tar if each.isfile())
    except (EOFError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error):
        raise Refusal(f"{file} is not a folder or a whole tarball.") from None

"""A file that lists people: one login a line, or a table with a column of them."""

from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from catalog.importing.doubts import check_columns
from catalog.importing.fields import STAR, read_fields
from catalog.importing.files import lines, open_source, reading
from catalog.importing.scratch import open_scratch
from catalog.models import Starrer

FIELDS = {"user": replace(STAR["user"], names=f"{STAR['user'].names} users logins usernames", required=False)}


def read_logins(path: Path) -> dict[int, str]:
    """By the number of their line."""
    with open_scratch() as scratch, reading(path):
        source = open_source(scratch, path, _is_header)
        above = _plain_list(path, source.titles).values()
        # Below somebody's login, `user` or `actor` is no header but one more login.
        if not _is_header(source.columns) or Starrer.objects.named(*above).exists():
            return _plain_list(path)
        check_columns(scratch, source, FIELDS)
        read_fields(scratch, source, FIELDS, None)
        return dict(scratch.run('SELECT row, "user" FROM typed ORDER BY row'))


def _is_header(columns: Collection[str]) -> bool:
    return bool(FIELDS["user"].among(columns))


def _plain_list(path: Path, length: int | None = None) -> dict[int, str]:
    cells = (normalize("NFC", line.strip('\n \t,;"\xa0')) for line in islice(lines(path), length))
    return {number: cell for number, cell in enumerate(cells, 1) if cell}

"""Reading a list that somebody uploads. Nothing is stored here, and no shared row is touched."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from catalog.errors import Refusal
from catalog.importing import files
from catalog.importing.lists import check_length
from catalog.importing.scratch import Scratch, open_scratch
from catalog.importing.stars import Options, read_stars
from catalog.models import Repo
from catalog.uploads import DETAILS, MAX_STARS, UploadedStar

ADVICE = "Call the columns repo and starred_at, write dates as 2024-03-25, and leave out other columns."
MOMENTS = ("created_at", "pushed_at")


def read_upload(name: str, chunks: Iterable[bytes]) -> list[UploadedStar]:
    """Packed formats are refused, so that the size of a file bounds the work."""
    kind = Path(name.lower()).suffix
    if kind in (".gz", *files.PARQUET):
        raise Refusal(f"{name}: {kind} files can't be uploaded. Save it as text, CSV or JSON.")
    with open_scratch() as scratch:
        path = scratch.folder / f"upload{kind if re.fullmatch(r'[.a-z]{2,9}', kind) else ''}"
        with path.open("wb") as file:
            file.writelines(chunks)
        try:
            with files.reading(path):
                read_stars(scratch, path, Options(user="you", own_list=True), MAX_STARS)
                return _stars(scratch, path)
        except Refusal as refusal:
            # The command's options are of no use on a page.
            said, options = re.subn(r"(?<=\. )[^.]* --[a-z].*", "", str(refusal))
            raise Refusal(said.replace(str(path), name) + ADVICE * options) from None


def _stars(scratch: Scratch, path: Path) -> list[UploadedStar]:
    """By name alone, since nothing vouches for the ids in an upload."""
    check_length(path, scratch.value("SELECT count(DISTINCT lower(name)) FROM star"), MAX_STARS)
    if (people := scratch.value("SELECT count(DISTINCT lower(login)) FROM star")) > 1:
        raise Refusal(f"{path} has the stars of {people:,} people. Upload only your own.")
    columns = [f"epoch(max({each}))" if each in MOMENTS else f"arg_max({each}, row)" for each in DETAILS]
    rows = scratch.run(
        f"""SELECT arg_min(star.name, row), bool_or(exact),
                epoch(coalesce(min(starred_at) FILTER (exact), min(starred_at))), {", ".join(columns)}
            FROM star LEFT JOIN details USING (row) GROUP BY lower(star.name)
            HAVING bool_or(private) IS NOT true ORDER BY min(row)"""
    )
    if not rows:
        raise Refusal(f"{path} has only private repos, which are never stored.")
    stars = []
    for name, exact, starred_at, *values in rows:
        known = {field: value for field, value in zip(DETAILS, values, strict=True) if value is not None}
        known |= {field: _moment(known.get(field)) for field in MOMENTS}
        stars.append(UploadedStar(Repo(full_name=name, **known), _moment(starred_at), exact))
    return stars


def _moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)

"""A list of repos as a file to take away."""

import csv
import io
import json
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from catalog.models import Repo
from recommender.spreadsheets import inert
from recommender.templatetags.pages import on_github

COLUMNS = ("full_name", "url", "description", "language", "topics", "stargazers_count")
MEDIA_TYPES = {"csv": "text/csv", "json": "application/json", "md": "text/markdown"}
Rows = list[dict[str, Any]]


def row(repo: Repo, **more: object) -> dict[str, Any]:
    cells = {"full_name": repo.plain_name, "url": on_github(repo)} | {name: getattr(repo, name) for name in COLUMNS[2:]}
    return cells | {
        name: each.isoformat(timespec="seconds") if isinstance(each, datetime) else each for name, each in more.items()
    }


def download(title: str, extension: str, rows: Rows, more: Sequence[str]) -> HttpResponse:
    """`more` names the columns that the rows have beyond COLUMNS."""
    if extension == "csv":
        text = "\N{BYTE ORDER MARK}" + as_csv(rows, more)  # Without the mark, Excel garbles all but ASCII.
    else:
        text = as_markdown(rows, title) if extension == "md" else json.dumps(rows, ensure_ascii=False, indent=2)
    headers = {"Content-Disposition": content_disposition_header(True, f"{slugify(title)}.{extension}")}
    return HttpResponse(text, content_type=f"{MEDIA_TYPES[extension]}; charset=utf-8", headers=headers)


def as_csv(rows: Rows, more: Sequence[str] = ()) -> str:
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*COLUMNS, *more])
    writer.writerows(map(inert, (row | {"topics": " ".join(row["topics"])}).values()) for row in rows)
    return file.getvalue()


def as_markdown(rows: Rows, title: str) -> str:
    lines = (f"- [{_literal(row['full_name'])}]({row['url']}) {_literal(row['description'])}".rstrip() for row in rows)
    return "\n".join([f"# {title}", "", *lines, ""])


def _literal(text: str) -> str:
    """One line in which nothing is markup, not even a bare address."""
    return re.sub(r"[\\`*_\[\]<>&~|$@#]|:(?=\S)|(?<=www)\.", r"\\\g<0>", " ".join(text.split()))

"""A person's saved repos as files to take away."""

import csv
import io
import json
import re
from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import User

from recommender.feedback import actions
from recommender.spreadsheets import inert
from recommender.templatetags.pages import on_github

COLUMNS = ("full_name", "url", "description", "language", "topics", "stargazers_count", "saved_at")
Rows = list[dict[str, Any]]


def rows(user: User) -> Rows:
    def row(repo: Any, saved_at: str) -> dict[str, Any]:
        extra = {"url": on_github(repo), "saved_at": saved_at}
        return {column: extra.get(column) or getattr(repo, column) for column in COLUMNS}

    return [row(each.repo, each.created_at.isoformat(timespec="seconds")) for each in actions.saved(user)]


def as_csv(rows: Rows) -> str:
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    writer.writerows(map(inert, (row | {"topics": " ".join(row["topics"])}).values()) for row in rows)
    return "\N{BYTE ORDER MARK}" + file.getvalue()  # Without the mark, Excel garbles all but ASCII.


def as_json(rows: Rows) -> str:
    return json.dumps(rows, ensure_ascii=False, indent=2)


def as_markdown(rows: Rows) -> str:
    lines = (f"- [{_literal(row['full_name'])}]({row['url']}) {_literal(row['description'])}".rstrip() for row in rows)
    return "\n".join(["# Saved repos", "", *lines, ""])


FORMATS: dict[str, tuple[str, Callable[[Rows], str]]] = {
    "csv": ("text/csv", as_csv),
    "json": ("application/json", as_json),
    "md": ("text/markdown", as_markdown),
}


def _literal(text: str) -> str:
    """One line in which nothing is markup, not even a bare address."""
    return re.sub(r"[\\`*_\[\]<>&~|$@#]|:(?=\S)|(?<=www)\.", r"\\\g<0>", " ".join(text.split()))

"""GitHub's daily trending lists, as the GitHub Trending Archive keeps them."""

import json
import re
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import unquote

from django.db import connection
from django.utils import timezone

from catalog.errors import Refusal
from catalog.github.records import FULL_NAME
from catalog.jobs.progress import Progress
from catalog.models import TrendingEntry
from catalog.public.files import files_in
from catalog.public.names import repos_named

LIST_FILE = re.compile(r"(?:^|/)repository/\d{4}/(\d{4}-\d\d-\d\d)/([\w(%][\w()%#+. -]{0,49})\.json$", re.ASCII)
ALL_LANGUAGES = "(null)"  # In a file's name.
LONGEST_LIST = 100  # GitHub's have 25 repos at most.
MAX_ENTRIES = 5_000_000
# The languages that the archive has, and one that is common, as GitHub spells them.
SPELLINGS = {
    name.lower(): name
    for name in (
        *("C", "C#", "C++", "CSS", "Dart", "Elixir", "Erlang", "Go", "Haskell", "HCL", "HTML", "Java", "JavaScript"),
        *("Jupyter Notebook", "Kotlin", "Lua", "Makefile", "Markdown", "Perl", "PHP", "Python", "R", "Ruby", "Rust"),
        *("Scala", "Shell", "Svelte", "Swift", "TypeScript", "Vue", "WebAssembly"),
    )
}

Lists = dict[tuple[date, str], list[str]]  # By day and language.


@dataclass(frozen=True)
class Added:
    lists: int
    days: int
    damaged: tuple[str, ...] = ()

    def __str__(self) -> str:
        added = f"Added {self.lists:,} trending lists of {self.days:,} days." if self.lists else "No list is new."
        return added + (f" Left out {len(self.damaged):,} damaged, such as {self.damaged[0]}." if self.damaged else "")


def import_trending(path: Path, progress: Progress, before: date | None = None) -> Added:
    """Add the lists that aren't stored yet."""
    before = min(before or date.max, timezone.now().date() + timedelta(days=2))  # Somewhere it is tomorrow.
    stored = set(TrendingEntry.objects.values_list("day", "language").distinct())
    lists: Lists = {}
    spellings: dict[str, str] = {}  # So that each name is in memory once.
    damaged, sound, entries = [], 0, 0
    for done, file in enumerate(files_in(path, LIST_FILE)):
        progress("Reading the trending lists", done)
        try:
            key = date.fromisoformat(file.match[1]), _language(file.match[2])
            if key not in stored and key[0] < before and (names := _names(file.read())):
                lists[key] = [spellings.setdefault(name, name) for name in names]
                entries += len(names)
            sound += 1
        except (KeyError, RecursionError, TypeError, ValueError):
            damaged.append(f"{file.match[1]}/{file.match[2]}.json")
        if entries > MAX_ENTRIES:
            raise Refusal(f"The lists have more than {MAX_ENTRIES:,} entries.")
    if not sound:
        cause = f"{damaged[0]} has no “list” of repos" if damaged else "there is no archive/repository/ with lists"
        raise Refusal(f"{path.name} holds no trending lists: {cause}.")
    if lists:
        _store(lists, sorted(spellings, key=str.lower), progress)
    return Added(len(lists), len({day for day, _ in lists}), tuple(damaged))


def fill_languages(repo_ids: list[int]) -> None:
    """Those of these repos that have no language get that of their latest list."""
    languages = TrendingEntry.objects.filter(repo__language="", repo__in=repo_ids).exclude(language="")
    latest = languages.order_by("repo", "-day", "language").distinct("repo").values_list("repo", "language")
    spelled = {key: _spelling(language) for key, language in latest}
    with connection.cursor() as cursor:
        cursor.execute(
            """UPDATE catalog_repo SET language = spelling FROM unnest(%s::int[], %s::text[]) AS found (key, spelling)
               WHERE id = key""",
            [list(spelled), list(spelled.values())],
        )


def _language(stem: str) -> str:
    return "" if (name := unquote(stem).lower()) == ALL_LANGUAGES else re.sub(r"[^ -~]", "", name)


def _spelling(language: str) -> str:
    return SPELLINGS.get(language.replace("-", " ")) or language.title()


def _names(content: bytes) -> list[str]:
    names = json.loads(content)["list"]
    if not isinstance(names, list):
        raise TypeError
    sound = list(dict.fromkeys(filter(FULL_NAME.fullmatch, names[:LONGEST_LIST])))
    if names and not sound:
        raise ValueError
    return sound


def _store(lists: Lists, names: list[str], progress: Progress) -> None:
    with repos_named(names, progress) as keys, connection.cursor() as cursor:
        progress("Storing the trending lists")
        key_of = dict(zip(names, keys, strict=True))
        # Another import may have added some meanwhile.
        stored = TrendingEntry.objects.filter(day__gte=min(lists)[0]).values_list("day", "language").distinct()
        new = sorted(lists.keys() - set(stored))
        with cursor.copy("COPY catalog_trendingentry (day, language, rank, repo_id) FROM STDIN") as copy:
            for day, language in new:
                start = f"{day}\t{language}\t".replace("\\", "")
                places = enumerate(lists[day, language], 1)
                copy.write("".join(f"{start}{rank}\t{key_of[name]}\n" for rank, name in places))
        cursor.execute("ANALYZE catalog_trendingentry")
        fill_languages(keys)

"""Many people's shelves as one file."""

import csv
import json
import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from accounts.syncing.lookup import find_starrer, parse_login, read_rest
from catalog.errors import Refusal
from catalog.importing.logins import read_logins
from catalog.models import Starrer
from recommender.picks import Pick
from recommender.spreadsheets import inert
from recommender.versions.loading import corpus_people

MAX_LIST_BYTES = 50_000_000
SHAPE = "Give one login a line, or a table with a `user` column."

Shelves = Iterable[tuple[Starrer, list[Pick]]]


def listed_people(path: Path) -> list[Starrer]:
    """All must be in the catalogue, so that a long list can't spend GitHub's quota."""
    if path.stat().st_size > MAX_LIST_BYTES:
        raise Refusal(f"{path} is larger than {MAX_LIST_BYTES // 10**6} MB.")
    logins = {number: parse_login(cell.strip(" ,;")) for number, cell in read_logins(path).items()}
    known = {login: each for login, each in Starrer.objects.by_login(*logins.values()).items() if not each.private}
    for number, login in logins.items():
        if login.lower() not in known:
            raise Refusal(f"{path}, line {number}: nobody called {login} is in the catalogue. {SHAPE}")
    if not known:
        raise Refusal(f"{path} has no logins in it.")
    return list(dict.fromkeys(known[login.lower()] for login in logins.values()))


def chosen_people(user: str | None, users_from: Path | None, sample: bool) -> list[Starrer]:
    if user is not None:
        if (person := find_starrer(user)).has_unread_stars:
            read_rest(person.pk, seconds=math.inf)  # No worker may be running.
        return [person]
    return listed_people(users_from) if users_from else list(corpus_people(sample).order_by("login"))


def write_csv(shelves: Shelves, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["user", "repo", "rank", "probability", "reason"])
    writer.writerows(map(inert, row.values()) for row in _rows(shelves))


def write_json(shelves: Shelves, file: TextIO) -> None:
    file.write("[")
    for place, row in enumerate(_rows(shelves)):
        file.write(f"{',' if place else ''}\n{json.dumps(row, ensure_ascii=False)}")
    file.write("\n]\n")


def write_contest(shelves: Shelves, file: TextIO) -> None:
    for person, picks in shelves:
        guesses = [str(pick.repo.contest_id) for pick in picks if pick.repo.contest_id is not None]
        if picks and not guesses:
            raise Refusal(
                "These picks are not the contest's repos. Run `import_contest` and `train` in a home of their own."
            )
        file.write(f"{inert(person.login)}:{','.join(guesses)}\n")


FORMATS: dict[str, Callable[[Shelves, TextIO], None]] = {"csv": write_csv, "json": write_json, "contest": write_contest}


def _rows(shelves: Shelves) -> Iterator[dict[str, object]]:
    for person, picks in shelves:
        for rank, pick in enumerate(picks, 1):
            probability = pick.probability and round(pick.probability, 6)
            reason = str(pick.reasons[0]) if pick.reasons else None
            yield {
                "user": person.login,
                "repo": pick.repo.full_name,
                "rank": rank,
                "probability": probability,
                "reason": reason,
            }

import json
from datetime import UTC, datetime, timedelta, timezone

import pandas as pd
import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.errors import Refusal
from catalog.importing import dates, files
from catalog.importing.scratch import open_scratch
from catalog.models import Repo, RepoCount, Starrer

HEADER = "user,repo,starred_at\n"
ROW = {"user": "ann", "repo": "a/b", "starred_at": "2024-03-25T14:30:00Z"}
ANNS = [("ann", "a/b", "2024-03-25 14:30", True)]
EVENT = {"type": "WatchEvent", "actor": {"id": 1, "login": "ann"}, "repo": {"id": 2, "name": "a/b"}}
EVENT |= {"id": "99", "created_at": ROW["starred_at"]}
FORK = EVENT | {"type": "ForkEvent", "repo": {"id": 3, "name": "c/d"}}
REPO = {"id": 7, "full_name": "a/b", "description": "<b>x\0y", "topics": ["Web"], "created_at": "2015-01-01T00:00:00Z"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.csv", "\ufeffMy stars\r\n\r\nUser; Repo; Starred At\r\n;;\r\n@ann; a/b ;25.03.2024 14:30\r\n\r\n"),
        ("s [1].tsv.gz", "actor_login\trepo_name\tcreated_at\nann\thttps://github.com/a/b.git\t1711377000"),
        ("s.json", "\ufeff" + json.dumps([ROW])),
        ("pages.json", [[ROW], []]),
        ("s.jsonl", json.dumps(ROW) + "\r\n\r\n"),
        ("hour.json.gz", f"{json.dumps(EVENT)}\n{json.dumps(FORK)}\n"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, stored, name, content):
    load(content, name)
    assert stored() == ANNS


def test_parquet_may_be_nested(load, stored):
    load(pd.DataFrame([EVENT, FORK]).to_parquet(), "it's.parquet")
    assert (stored(), Repo.objects.get().github_id) == (ANNS, 2)


def test_the_command_takes_other_column_names_and_an_order_for_dates(db, write, stored, capsys):
    path = write("who,what,when\nann,a/b,01/02/2024\n")
    named = ["--column=user=who", "--column=repo=What", "--column=starred_at=when"]
    call_command("import_stars", str(path), *named, "--date-order=dmy")
    assert stored() == [("ann", "a/b", "2024-02-01 00:00", True)]
    assert "1 stars were new" in capsys.readouterr().out


def test_only_user_and_repo_are_required(load, stored):
    assert load("user,repo\n007,a/b\n").undated == 1
    assert stored() == [("007", "a/b", None, False)]


def test_a_saved_reply_brings_details_and_never_a_private_repo(load, stored):
    secret = {"id": 8, "full_name": "a/secret", "private": True}
    load([{"starred_at": ROW["starred_at"], "repo": repo} for repo in (REPO, secret)], "s.json", user="ann")
    repo = Repo.objects.get()
    assert (stored(), repo.github_id, repo.description, repo.topics) == (ANNS, 7, "<b>xy", ["web"])


def test_a_plain_list_of_repos_does_not_date_its_stars_by_their_creation(load, stored):
    load([REPO], "s.json", user="ann")
    assert (stored(), Repo.objects.get().created_at.year) == ([("ann", "a/b", None, False)], 2015)


def test_an_imported_count_is_dated_by_the_latest_star(load):
    load(HEADER + "ann,a/b,2024-03-25\nann,c/d,2023-01-01", repos='full_name,stargazers_count\nc/d,"1,200"')
    assert list(RepoCount.objects.values_list("stars", "seen_at")) == [(1200, datetime(2024, 3, 25, tzinfo=UTC))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "ann,a/b,\n\nbob,nonsense,\n", "line 4: repo 'nonsense' is not owner/name"),
        (HEADER + "ann,a/..,\n", "line 2: repo 'a/..' is not"),
        (HEADER + ",a/b,\n", "line 2: user is empty"),
        (HEADER + "ann,a/b,2999-01-01\n", "line 2: starred_at '2999-01-01' is in the future"),
        (HEADER + "ann,a/b,01/02/2024\n", "line 2: starred_at '01/02/2024' is ambiguous.*--date-order"),
        (HEADER + "ann,a/b,2024-02-30\n", "line 2: starred_at '2024-02-30' is not a date"),
        (HEADER + "ann,a/b,,more\n", "line 2: it has 4 cells"),
        (HEADER + 'ann,"a/b,\nbob,c/d,\n', "line 2: a quoted cell"),
        (HEADER + "x" * (files.MAX_LINE + 1), "line 2: it is longer than"),
        (HEADER, "has no stars"),
        ("who,repo\nann,a/b\n", "no user column .*--column user=NAME"),
        ((HEADER + "ann,a/b,").encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_a_bad_file_changes_nothing_and_says_where_and_why(load, content, message):
    with pytest.raises(Refusal, match=message):
        load(content)
    assert not Starrer.objects.exists()


def test_bad_details_stop_the_stars_too(load, stored):
    with pytest.raises(Refusal, match=r"repos\.csv, line 2: stargazers_count 'many'"):
        load("user,repo\nann,a/b", repos="full_name,stargazers_count\na/b,many")
    assert stored() == []


@pytest.mark.parametrize("name", ["s.json", "s.parquet"])
def test_a_damaged_file_is_refused(load, name):
    with pytest.raises(Refusal, match="can't be read"):
        load('[{"user": "ann", "re', name)


def test_a_file_that_unpacks_past_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(files, "MAX_TEXT", 1000)
    with pytest.raises(Refusal, match="more than 1,000 characters"):
        load(HEADER + "ann,a/b,\n" * 200, "s.csv.gz")


@pytest.fixture(scope="module")
def scratch():
    with open_scratch() as scratch:
        yield scratch


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(1_200_000_000, 1_750_000_000), st.integers(-24, 28))
def test_every_spelling_of_a_moment_is_that_moment(scratch, seconds, half_hours):
    utc = datetime.fromtimestamp(seconds, UTC)
    local = utc.astimezone(timezone(timedelta(minutes=30 * half_hours)))
    spellings = [local.isoformat(), f"{local:%a, %d %b %Y %H:%M:%S %z}", f"{utc:%F %T} UTC", f"{seconds}000"]
    spellings += [f"{utc:%m/%d/%Y %I:%M:%S %p}", f"{utc:%B %d, %Y %H:%M:%S}", f"{utc:%Y/%m/%d %T}"]
    spellings += [f"{utc:%FT%T}.000Z", f"{utc:%F %T}+00", f"{local:%F %T %z}", f"{utc:%F %T}"]
    read = scratch.run(f"SELECT epoch({dates.moment('x', 'mdy')}) FROM unnest(?) AS t(x)", spellings)
    assert read == [(seconds,)] * len(spellings)

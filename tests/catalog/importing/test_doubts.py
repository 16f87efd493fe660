"""An import never guesses: it stores what the file means, or refuses by name and changes nothing."""

import json
from datetime import UTC, datetime
from importlib import import_module
from unicodedata import normalize

import pytest
from django.db import connection, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accounts.tidy import tidy
from catalog.errors import Refusal
from catalog.github.records import Person, RepoDetails
from catalog.github.starrers import store_person
from catalog.github.store import store_repos
from catalog.importing.stars import Options, import_stars
from catalog.models import Removal, Repo, Starrer

NUMBERED = "user_id,user,repo_id,repo\n"
numbered_files = st.lists(
    st.tuples(st.integers(1, 3), st.sampled_from(["ann", "bob"]), st.integers(1, 3), st.sampled_from("xyz")),
    min_size=1,
    max_size=2,
)


@settings(max_examples=10, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(numbered_files, min_size=2, max_size=3), st.booleans())
def test_however_files_number_their_rows_the_stars_are_those_of_the_accepted_files(load, stored, files, github_users):
    with transaction.atomic():
        meant = set()
        for rows in files:
            before = list(Repo.objects.order_by("pk").values()), list(Starrer.objects.order_by("pk").values())
            try:
                load(NUMBERED + "\n".join("{},{},{},a/{}".format(*row) for row in rows), github_users=github_users)
                meant |= {(user, f"a/{name}") for _, user, _, name in rows}
            except Refusal as refusal:
                assert "_id" in str(refusal)
                assert before == (
                    list(Repo.objects.order_by("pk").values()),
                    list(Starrer.objects.order_by("pk").values()),
                )
            assert {star[:2] for star in stored()} == meant
        transaction.set_rollback(True)


def test_an_id_that_contradicts_the_catalogue_is_refused_until_it_is_explained(load, stored):
    load(NUMBERED + "1,ann,1,a/x")
    with pytest.raises(Refusal, match=r"line 2: b/y has repo_id 1, but the catalogue has a/x as 1.*--column repo_id="):
        load(NUMBERED + "1,bob,1,b/y")
    load(NUMBERED + "1,bob,1,b/y", columns={"repo_id": ""})
    assert [star[:2] for star in stored()] == [("ann", "a/x"), ("bob", "b/y")]


def test_github_never_takes_a_files_own_numbers_for_its_ids(load, stored):
    load(NUMBERED + "1,ann,1,a/x", github_users=True)
    store_repos([RepoDetails(1, "first/ever"), RepoDetails(500, "a/x")])
    store_person(Person(1, "founder"))
    assert stored() == [("ann", "a/x", None, False)]


def test_row_numbers_in_a_list_of_repos_are_no_ids(load):
    load("id,full_name\n1,a/x", user="ann")
    assert Repo.objects.get().github_id is None


def test_githubs_own_events_may_show_a_rename(load):
    for name, day in (("a/old", 1), ("a/new", 2)):
        event = {"type": "WatchEvent", "actor": {"id": 1, "login": "ann"}, "repo": {"id": 2, "name": name}}
        load([event | {"created_at": f"2024-01-0{day}"}], "hour.json")
    assert list(Repo.objects.values_list("github_id", "full_name")) == [(2, "a/new")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (NUMBERED + "1,ann,1,a/x\n1,bob,2,a/y", "line 2: ann has user_id 1; .*line 3: bob has user_id 1"),
        (NUMBERED + "1,ann,1,a/x\n2,bob,2,A/x", "a/x has repo_id 1; .*A/x has repo_id 2"),
        ("user,repo,language,created_at\nann,a/x,Go,2012-01-01", "created_at could be"),
        ("user,repo,created_at\nann,a/x,2012-01-01 10:11\nbob,a/x,2012-01-01 10:11", "created_at could be"),
        ("user,repo,Repo\nann,a/x,a/y", "two columns called repo"),
        ("user,login,repo\nann,bob,a/x", "has user and login"),
        ("user,repo,type\nann,a/x,watch", "line 2: type 'watch' is not an event"),
        ("user,repo,type\nann,a/x,star\nann,a/y,", "line 3: type is empty"),
        ("user,repo,type\nann,a/x,star\nann,a/x,unstar", "line 3: no date says"),
        ("user,repo,visibility\nann,a/x,friends", "visibility 'friends' is not"),
        ("user,url\nann,https://github.com/topics/go", "is not owner/name"),
        ("user,url\nann,https://github.com/sponsors/bob", "is not owner/name"),
        ("user,url\nann,github.com/bob", "is not owner/name"),
        ("user,repo\nhttps://github.com/orgs/acme,a/x", "line 2: user"),
    ],
)
def test_a_file_that_could_mean_two_things_is_refused_by_name(load, content, message):
    with pytest.raises(Refusal, match=message):
        load(content)
    assert not Repo.objects.exists()


def test_created_at_means_what_the_operator_says(load, stored):
    content = "user,repo,language,created_at\nann,a/{},Go,2012-01-01"
    load(content.format("made"), columns={"created_at": "created_at"})
    load(content.format("starred"), columns={"starred_at": "created_at"})
    assert [star[1:3] for star in stored()] == [("a/made", None), ("a/starred", "2012-01-01 00:00")]
    assert Repo.objects.exclude(created_at=None).get().full_name == "a/made"


def test_a_created_at_that_differs_between_a_repos_stars_is_theirs(load):
    assert load("user,repo,language,created_at\nann,a/x,Go,2022-01-01\nbob,a/x,Go,2023-01-01").undated == 0


def test_of_all_events_only_stars_that_were_not_undone_are_stored(load, stored):
    events = ["kept,Star,1", "forked,fork,1", "pushed,PUSH_EVENT,1", "undone,star,1", "undone,unstar,2"]
    events += ["again,watchevent,3", "again,unstarred,2", "never,unstar,1"]
    load("user,repo,type,date\n" + "\n".join("ann,a/{},{},2024-01-0{}".format(*each.split(",")) for each in events))
    assert [star[1] for star in stored()] == ["a/again", "a/kept"]


@pytest.mark.parametrize(
    ("column", "hidden", "shown"),
    [("visibility", "Private", "public"), ("visibility", "internal", ""), ("public", 0, 1)],
)
def test_a_private_repo_is_left_out_however_the_file_says_so(load, column, hidden, shown):
    load(f"user,repo,{column}\nann,a/secret,{hidden}\nann,a/open,{shown}")
    load("user,repo\nbob,a/secret\nbob,a/open", repos=f"full_name,{column}\na/secret,{hidden}")
    assert Repo.objects.get().full_name == "a/open"


def test_spellings_of_one_person_or_repo_are_one(load, stored):
    load(f"user,repo\nzoë,a/x\n{normalize('NFD', 'ZOË')},a/x.git")
    load(f"user,repo\n{normalize('NFD', 'zoë')},git@github.com:a/x.git")
    assert (len(stored()), Starrer.objects.count(), Repo.objects.get().full_name) == (1, 1, "a/x")


@pytest.mark.parametrize(
    "error", [{"message": "Slow down", "documentation_url": "x"}, {"errors": [{"message": "Slow down"}]}]
)
def test_a_list_that_ends_in_githubs_error_is_not_taken_as_whole(load, error):
    with pytest.raises(Refusal, match="record 2: GitHub cut this list short with 'Slow down'"):
        load(json.dumps([{"full_name": "a/x"}]) + json.dumps(error), "s.json", user="ann")


@pytest.mark.parametrize("github_users", [False, True])
@pytest.mark.parametrize("ids", [{}, {"github_ids": True}])
def test_nothing_of_a_removed_person_is_imported_under_any_spelling(load, stored, github_users, ids):
    Removal.objects.create(login="ann")
    rows = ["ANN,5,a/x,Theirs", "@Ann,,a/y,Theirs", "https://github.com/ann/,,a/z,Theirs", "bob,6,b/x,Kept"]
    rows += ["renamed,5,a/x,Theirs", "renamed,,a/w,Theirs"] if ids else []
    load("user,user_id,repo,description\n" + "\n".join(rows), github_users=github_users, **ids)
    assert (stored(), Repo.objects.count(), Starrer.objects.count()) == ([("bob", "b/x", None, False)], 1, 1)


def test_a_removal_during_an_import_holds(db, write, stored, monkeypatch):
    monkeypatch.setattr("catalog.importing.store.one_writer", lambda: Removal.objects.create(login="ann"))
    import_stars(write("user,repo\nAnn,a/x\nbob,a/x"), Options(), lambda text: None)
    assert stored() == [("bob", "a/x", None, False)]


def test_tidying_keeps_imported_repos_that_nobody_has_starred(load):
    Repo.objects.create(full_name="a/known", github_id=3)
    load("user,repo,date\nann,a/x,2020-01-01", repos="full_name,github_id,stars\na/x,1,5\na/new,2,5\na/known,3,5")
    tidy()
    assert set(Repo.objects.values_list("github_id", flat=True)) == {1, 2, 3}


def test_earlier_imports_are_kept_and_matched_after_an_upgrade(load):
    Repo.objects.create(full_name="a/listed", github_id=1, created_at=datetime(2020, 1, 1, tzinfo=UTC))
    Starrer.objects.create(source="imported", login=normalize("NFD", "zoë"))
    upgrade = import_module("catalog.migrations.0009_earlier_imports")
    with connection.cursor() as cursor:
        cursor.execute(f"{upgrade.KEEP_REPOS}; {upgrade.COMPOSE_LOGINS}")
    load("user,repo\nzoë,a/x")
    tidy()
    assert (Repo.objects.count(), Starrer.objects.count()) == (2, 1)

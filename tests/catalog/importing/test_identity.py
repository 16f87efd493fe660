from itertools import permutations

from catalog.models import Removal, Repo, Starrer, TextVector
from catalog.sample.store import load_sample, sample_is_loaded

WITH_IDS = "user,repo,repo_id,starred_at\n"


def repos():
    return {repo.full_name: (repo.github_id, repo.gone, repo.stars.count()) for repo in Repo.objects.all()}


def test_importing_adds_to_what_is_there_and_only_once(load, stored):
    load("user,repo\nann,a/b\n")
    more = "user,repo\nANN,A/B\nbob,a/b\nbob,a/b\n"
    assert [load(more).changed, load(more).changed] == [1, 0]
    assert stored() == [("ann", "a/b", None, False), ("bob", "a/b", None, False)]


def test_the_best_date_wins_in_any_order(load, stored):
    worst_first = [",false", "2024-06-01,false", "2024-01-01,false", "2024-03-01,true"]
    pairs = list(permutations(range(4), 2))
    for turn in (0, 1):
        rows = [f"ann,a/{pair[0]}{pair[1]},{worst_first[pair[turn]]}" for pair in pairs]
        load("\n".join(["user,repo,starred_at,exact", *rows]))
    found = [f"{(at or '')[:10]},{str(exact).lower()}" for _, _, at, exact in stored()]
    assert found == [worst_first[max(pair)] for pair in pairs]


def test_a_repo_known_by_name_takes_its_id_when_that_arrives(load):
    load("user,repo\nann,a/b\n")
    load(WITH_IDS + "bob,a/b,1,2024-01-01", github_ids=True)
    assert repos() == {"a/b": (1, False, 2)}


def test_two_rows_merge_when_an_id_shows_them_to_be_one_repo(load):
    load(WITH_IDS + "ann,a/old,1,2020-01-01\nbob,a/new,,2023-01-01", github_ids=True)
    load(WITH_IDS + "cy,a/new,1,2024-01-01", github_ids=True)
    assert repos() == {"a/new": (1, False, 3)}


def test_renames_and_reused_names_come_out_the_same_in_any_order(load):
    rows = ["ann,a/old,1,2020-01-01", "bob,a/new,1,2022-01-01", "cy,a/new,2,2024-01-01"]
    for batches in (["\n".join(rows)], rows, rows[::-1]):
        Repo.objects.all().delete()
        for batch in batches:
            load(WITH_IDS + batch, github_ids=True)
        assert repos() == {"a/new~1": (1, True, 2), "a/new": (2, False, 1)}


def test_newer_details_replace_older_ones_and_older_only_fill_blanks(load):
    header = "full_name,description,language,stargazers_count\n"
    load("user,repo,starred_at\nann,a/b,2023-01-01", repos=header + "a/b,First,,1")
    Repo.objects.update(text=TextVector.objects.create(encoder="e", digest="0" * 32, vector=[1] * 384))
    load("user,repo,starred_at\nbob,a/b,2024-01-01", repos=header + "a/b,Second,,2")
    load("user,repo,starred_at\ncy,a/b,2022-01-01", repos=header + "a/b,Ancient,Go,0")
    repo = Repo.objects.get()
    assert (repo.description, repo.language, repo.stargazers_count, repo.text) == ("Second", "Go", 2, None)


def test_real_details_leave_nothing_of_the_samples(load):
    load_sample()
    load("user,repo\nann,django/django", repos="full_name,description\ndjango/django,Real")
    repo = Repo.objects.get(full_name="django/django")
    assert (repo.description, repo.topics, repo.sample, sample_is_loaded()) == ("Real", [], False, True)


def test_imported_people_are_github_people_only_when_declared(load):
    ann = Starrer.objects.create(source="github", github_id=5, login="ann", enrolled=False)
    load("user,user_id,repo\nann,5,a/b\n")
    assert not ann.stars.exists()
    load("user,user_id,repo\nann-before,5,a/b\nann,6,c/d\n", github_users=True, github_ids=True)
    ann.refresh_from_db()
    assert (ann.login, ann.enrolled, ann.stars.get().repo.full_name) == ("ann", True, "a/b")
    assert Starrer.objects.get(github_id=6).login == "ann~6"


def test_people_who_asked_to_be_removed_stay_out(load, stored):
    Removal.objects.create(login="ann", github_id=5)
    imported = load("user,user_id,repo\nAnn,,a/b\nrenamed,5,a/b\nbob,,c/d\n")
    assert (imported.removed, stored(), list(repos())) == (2, [("bob", "c/d", None, False)], ["c/d"])

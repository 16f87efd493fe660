from datetime import timedelta

import pytest
from django.utils import timezone

from catalog.github import star_lists
from catalog.github.client import site_client
from catalog.github.errors import GitHubError
from catalog.github.leases import lease
from catalog.github.records import Person
from catalog.github.starrers import remove, store_person
from catalog.models import Star, StarList, Starrer


@pytest.fixture
def somebody(github, token_owner):
    person = github.person("reader", 230)
    star_lists.keep(store_person(Person(person.id, person.login)), StarList.Maintainer.CRAWL)
    return person


def read_one():
    with lease(StarList.objects.all()) as star_list:
        star_lists.read_page(star_list, site_client())
    return star_list.next_page


def read(*, full=False):
    if full:
        StarList.objects.update(full_at=timezone.now() - timedelta(days=90))
    while read_one():
        pass


def stored():
    return set(Star.objects.values_list("repo__github_id", flat=True))


def live(person):
    return {repo.id for repo in person.stars}


def test_a_later_pass_stops_at_a_known_star(github, somebody):
    read()
    somebody.star(github.repo("a/new"))
    github.calls.clear()
    read()
    assert stored() == live(somebody)
    assert len(github.calls) == 1


def test_more_than_a_page_of_new_stars_leaves_no_gap(github, somebody):
    read()
    for number in range(150):
        somebody.star(github.repo(f"a/new-{number}"), timezone.now() - timedelta(seconds=number))
    read()
    assert stored() == live(somebody)


def test_an_old_unstar_is_noticed_by_the_next_full_pass(somebody):
    read()
    recent, old = list(somebody.stars)[5], list(somebody.stars)[-1]
    somebody.unstar(recent), somebody.unstar(old)
    read()
    assert stored() == live(somebody) | {old.id}
    read(full=True)
    assert stored() == live(somebody)


@pytest.mark.parametrize(
    ("page", "status", "body"),
    [("page=2", 500, None), ("page=2", 200, b'[{"repo'), ("page=3", 429, None), ("page=2", 200, b"[]"),
     ("page=2", 404, None), ("starred", 200, b"[]"), ("starred", 404, None)],
)  # fmt: skip
def test_a_failed_or_partial_reply_deletes_no_stars(github, somebody, page, status, body):
    read()
    before = stored()
    github.fail(page, status, body)
    try:
        read(full=True)
    except GitHubError:
        assert status != 200 or body != b"[]"
    assert stored() == before


def test_a_page_that_lost_its_link_deletes_no_older_stars(github, somebody):
    read()
    page = [{"starred_at": at.isoformat(), "repo": repo.json()} for repo, at in list(somebody.stars.items())[:100]]
    github.fail("starred", 200, page)
    read(full=True)
    assert len(stored()) == 230


def test_a_pass_resumes_at_the_page_that_failed(github, somebody):
    github.fail("page=2", 500, times=2)
    with pytest.raises(GitHubError):
        read()
    somebody.star(github.repo("a/meanwhile"))
    github.calls.clear()
    read()
    assert [call.query["page"] for call in github.calls] == ["2", "3"]
    read()
    assert stored() == live(somebody)


def test_an_unstar_in_the_middle_of_a_pass_loses_no_other_star(somebody):
    read()
    StarList.objects.update(full_at=None)
    read_one()
    somebody.unstar(next(iter(somebody.stars)))
    read()
    assert stored() >= live(somebody)


def test_a_pass_that_stops_at_its_depth_keeps_what_lies_below(somebody, monkeypatch):
    read()
    monkeypatch.setitem(star_lists.DEPTHS, StarList.Maintainer.CRAWL, star_lists.Depth(1, timedelta(days=1)))
    read(full=True)
    assert len(stored()) == 230


def test_a_profile_that_turns_private_is_hidden_until_it_returns(somebody):
    read()
    somebody.private = True
    read()
    assert not Starrer.objects.public().exists()
    somebody.private = False
    read()
    assert Starrer.objects.public().get().stars.count() == 230


@pytest.mark.parametrize("taken", [False, True])
def test_a_renamed_person_keeps_their_stars_and_gets_nobody_elses(github, somebody, taken):
    read()
    github.rename_person(somebody, "renamed")
    if taken:
        github.person("reader", 5)
    read()
    assert Starrer.objects.get().login == "renamed"
    assert stored() == live(somebody)


def test_a_reader_whose_person_was_removed_stores_nothing(somebody):
    with lease(StarList.objects.select_related("starrer")) as star_list:
        remove("reader")
        assert star_lists.read_page(star_list, site_client()) == []
    assert not StarList.objects.exists()


def test_a_list_has_one_reader_at_a_time(somebody):
    with lease(StarList.objects.all()) as first, lease(StarList.objects.all()) as second:
        assert (bool(first), second) == (True, None)

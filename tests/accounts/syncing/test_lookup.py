from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from accounts.syncing import gaps, lookup
from accounts.syncing.lookup import find_starrer, parse_login
from accounts.tidy import tidy
from catalog.crawl.people import crawled, recruit, visit
from catalog.github import star_lists
from catalog.github.records import Person
from catalog.models import JobRequest, Quota, Repo, StarList, Starrer
from tests.fixtures.github import run_tasks
from tests.fixtures.people import cards


def age(**time):
    StarList.objects.update(read_at=timezone.now() - timedelta(**time))


@pytest.mark.parametrize(
    "text", ["OctoCat", " @octocat ", "github.com/octocat/", "https://www.GitHub.com/octocat?tab=stars"]
)
def test_a_login_is_found_however_it_is_written(github, text):
    github.person("Octocat", 2)
    starrer = find_starrer(text)
    assert (starrer.login, starrer.stars.count()) == ("Octocat", 2)


@pytest.mark.parametrize("text", ["", "@", "a b", "../user", "a\0", "a" * 40, "https://example.com/octocat", "ſ"])
def test_what_is_no_login_never_reaches_github(github, text):
    with pytest.raises(lookup.NotALogin):
        find_starrer(text)
    assert github.calls == []


@settings(max_examples=30, derandomize=True)
@given(st.from_regex(lookup.LOGIN, fullmatch=True), st.sampled_from(["{}", "@{}", "https://github.com/{}/repo#top"]))
def test_any_login_is_read_back_from_its_forms(login, form):
    assert parse_login(form.format(login)) == login


@pytest.mark.parametrize(
    ("login", "refusal", "words"),
    [
        ("nobody", lookup.Unknown, "has nobody called"),
        ("company", lookup.NotAPerson, "organisation"),
        ("empty", lookup.NoStars, "no public stars"),
        ("private", lookup.NoStars, "no public stars"),
        ("limited", lookup.QuotaSpent, "quota"),
        ("down", lookup.Outage, "few minutes"),
    ],
)
def test_each_failure_has_its_own_message(github, login, refusal, words):
    github.person("company", kind="Organization"), github.person("empty"), github.person("private", 3, private=True)
    github.fail("limited", 429), github.fail("down", 503)
    with pytest.raises(refusal, match=words):
        find_starrer(login)


@pytest.mark.parametrize("login", ["nobody", "company", "empty"])
def test_a_lasting_refusal_is_remembered(github, login):
    github.person("company", kind="Organization"), github.person("empty")
    refusals = []
    for _ in range(2):
        github.calls.clear()
        with pytest.raises(lookup.LookupFailed) as refusal:
            find_starrer(login)
        refusals.append(str(refusal.value))
    assert (github.calls, refusals[0]) == ([], refusals[1])


def test_a_look_up_is_cached_and_an_old_one_outlasts_an_outage(github):
    somebody = github.person("reader", 1)
    find_starrer("reader")
    somebody.star(github.repo("a/new"))
    assert find_starrer("READER").stars.count() == 1
    age(hours=2)
    assert find_starrer("reader").stars.count() == 2
    age(hours=2)
    github.fail("", 429)
    assert find_starrer("reader").stars.count() == 2


@pytest.fixture
def shallow(monkeypatch):
    """A visitor waits for one page, and a pass would stop there."""
    monkeypatch.setattr(lookup, "PAGES_AT_ONCE", 1)
    for maintainer in (StarList.Maintainer.LOOKUP, StarList.Maintainer.CRAWL):
        monkeypatch.setitem(star_lists.DEPTHS, maintainer, star_lists.Depth(1, timedelta(days=7)))


def known(login):
    starrer = find_starrer(login)
    return starrer.stars.count(), starrer.has_unread_stars


def test_a_long_list_is_finished_by_the_workers_in_turns_and_only_once(github, token_owner, shallow):
    github.person("reader", 310)
    assert known("reader") == (100, True)
    lookup.read_rest(find_starrer("reader").pk, seconds=0)
    assert known("reader") == (200, True)
    run_tasks()
    assert known("reader") == (310, False)
    age(hours=2)
    assert known("reader") == (310, False)
    run_tasks()
    assert [call.status for call in github.asked("starred")] == [200, 200, 200, 200, 304]


def test_the_command_waits_for_no_worker(github, token_owner, shallow, served):
    github.person("reader", 210)
    call_command("recommend", "--user", "reader")
    assert known("reader") == (210, False)


def test_a_list_that_the_crawl_cut_short_is_finished_by_a_look_up(github, token_owner, shallow):
    recruit([Person(github.person("reader", 210).id, "reader")], 1)
    visit(StarList.objects.get())
    assert known("reader") == (100, True)
    age(hours=2)
    find_starrer("reader")
    run_tasks()
    assert known("reader") == (210, False)


def test_a_list_waits_for_quota_and_goes_on_from_its_place(github, token_owner, shallow):
    github.person("reader", 210)
    find_starrer("reader")
    Quota.objects.update(remaining=500)
    run_tasks()
    assert known("reader") == (100, True)
    Quota.objects.update(resets_at=timezone.now())
    call_command("sync")
    run_tasks()
    assert known("reader") == (210, False)
    assert len(github.asked("starred")) == 3


def test_a_shelf_says_that_stars_are_unread_and_then_drops_the_oldest_too(github, token_owner, shallow, served, client):
    somebody = github.person("reader", 100)
    for name in cards(client.get("/"))[:3]:
        somebody.star(github.repo(name), timezone.now() - timedelta(days=999))
    old = {repo.full_name for repo in list(somebody.stars)[100:]}

    def shelf():
        page, api = client.get("/u/reader").text, client.get("/api/v1/shelf/reader?limit=500").json()
        assert f"Picked from {api['stars_used']} public stars." in page
        assert ("haven’t been read" in page) == api["unread_stars"]
        return api["stars_used"], api["unread_stars"], bool(old & {pick["full_name"] for pick in api["results"]})

    assert shelf() == (100, True, True)
    run_tasks()
    assert shelf() == (103, False, False)


def test_a_look_up_enrols_nobody_and_is_forgotten(github):
    github.person("reader", 1)
    find_starrer("reader")
    assert not Starrer.objects.real_corpus().exists() and not crawled().exists()
    tidy()
    assert Starrer.objects.exists()
    age(days=8)
    tidy()
    assert not Starrer.objects.exists()


def test_the_token_shows_no_more_of_its_owner_than_anybody_sees(github, token_owner):
    token_owner.star(github.repo("a/b"))
    token_owner.private = True
    with pytest.raises(lookup.NoStars):
        find_starrer("keeper")


def test_one_address_has_only_so_many_look_ups(github, monkeypatch):
    monkeypatch.setattr(lookup, "PER_HOUR", 1)
    github.person("one", 1), github.person("two", 1)
    find_starrer("one", "2001:db8::1")
    with pytest.raises(lookup.TooMany):
        find_starrer("two", "2001:db8::2")
    assert find_starrer("one", "2001:db8::1") != find_starrer("two", "192.0.2.1")


def test_an_imported_person_is_never_fetched(github):
    github.person("reader-001", 3)
    imported = [Starrer.objects.create(source="imported", login=login) for login in ("reader-001", "Any Name")]
    assert [find_starrer("Reader-001"), find_starrer("any name")] == imported
    assert github.calls == []


def test_search_brings_in_candidates_where_the_corpus_is_thin(github):
    github.person("reader", [github.repo("a/starred", topics=["synth"], language="Common Lisp")])
    github.repo("b/topic", topics=["synth"]), github.repo("b/language", language="Common Lisp"), github.repo("b/other")
    starrer = find_starrer("reader")
    run_tasks()
    assert {repo.full_name for repo in Repo.objects.showable().filter(owner="b")} == {"b/topic", "b/language"}
    assert len(github.asked("search.*created")) == 2
    assert JobRequest.objects.get().line == ["refresh"]
    gaps.search_for_gaps(starrer.pk)
    assert len(github.asked("search")) == 4


def test_an_interest_that_the_corpus_covers_is_not_searched(github, monkeypatch):
    monkeypatch.setattr(gaps, "ENOUGH", 1)
    Repo.objects.create(full_name="b/known", topics=["synth"])
    github.person("reader", [github.repo("a/starred", topics=["synth"])])
    find_starrer("reader")
    run_tasks()
    assert not github.asked("search")

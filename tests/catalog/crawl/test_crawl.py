from contextlib import suppress
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from catalog.crawl import crawler
from catalog.errors import Refusal
from catalog.github import client
from catalog.github.client import site_client
from catalog.github.starrers import remove
from catalog.models import CrawlTask, Job, JobRequest, Quota, Readme, Repo, Star, StarList, Starrer
from catalog.shown import note_shown
from tests.fixtures.github_world import watch_event


def crawl():
    output = StringIO()
    call_command("crawl", stdout=output)
    return output.getvalue()


def corpus():
    return set(Starrer.objects.real_corpus().values_list("login", flat=True))


@pytest.fixture
def follow(github, token_owner):
    """Makes somebody whom the crawl will find."""
    token_owner.star(github.repo("some/thing"))

    def follow(login, stars=1, **traits):
        token_owner.following.append(github.person(login, stars, **traits))
        return token_owner.following[-1]

    return follow


@pytest.fixture
def no_details(monkeypatch):
    """Saves two requests for each repo, and most of those for its events."""
    monkeypatch.setattr(crawler.plan, "SHOWN", 0)
    monkeypatch.setattr(crawler.plan, "LEADS", 2)


def test_without_credentials_nothing_is_asked(github):
    assert "GITHUB_TOKEN" in crawl()
    assert github.calls == []


def test_visitors_circles_come_before_the_archive(github, settings, token_owner, follow):
    follow("friend")
    github.person("fellow", token_owner.stars)
    stranger = github.person("stranger", 1)
    settings.GITHUB_ARCHIVE_URLS = [github.archive("one", [watch_event(stranger, *stranger.stars)])]
    crawl()
    assert corpus() == {"keeper", "friend", "fellow", "stranger"}
    assert github.asked("starred")[-1].path == "/users/stranger/starred"
    assert JobRequest.objects.get().line == ["refresh"]


def test_with_no_leads_and_both_archives_down_search_finds_people(github, settings, oauth_app):
    settings.GITHUB_ARCHIVE_URLS = [f"{github.url}/archives/one", f"{github.url}/archives/two"]
    github.fail("archives/two", 503)
    new = github.repo("a/new", created_at=timezone.now().isoformat())
    old = github.repo("a/old")
    github.person("early", [new, old]), github.person("further", [old])
    crawl()
    assert corpus() == {"early", "further"}


def test_bots_organisations_private_profiles_and_removed_people_stay_out(github, follow):
    for login in ("helper[bot]", "star-bot", "leaver", "abbot"):
        follow(login)
    follow("company", kind="Organization"), follow("private", private=True)
    remove("Leaver")
    crawl()
    assert corpus() == {"keeper", "abbot"}
    assert not github.asked("leaver")


def test_a_removed_person_stays_out_under_a_new_login(github, follow):
    leaver = follow("leaver")
    crawl()
    remove("leaver")
    github.rename_person(leaver, "renamed")
    CrawlTask.objects.update(due_at=timezone.now())
    crawl()
    assert corpus() == {"keeper"}


def test_a_profile_that_stays_private_is_hidden_and_then_forgotten(follow):
    somebody = follow("reader")
    crawl()
    somebody.private = True
    for stars_kept in (1, 0):
        StarList.objects.update(due_at=timezone.now())
        crawl()
        assert corpus() == {"keeper"}
        assert Star.objects.filter(starrer__login="reader").count() == stars_kept


def test_the_crawl_goes_wide_before_deep(github, follow, no_details):
    repos = [github.repo(f"a/tool-{number}") for number in range(201)]
    follow("one", repos), follow("two", repos), follow("three", repos[:101])
    crawl()
    pages = [int(call.query.get("page", 1)) for call in github.asked("starred")]
    assert pages == [1, 1, 1, 1, 2, 2, 2, 3, 3]
    assert Star.objects.filter(exact=True).count() == 504


def test_a_revisit_without_new_stars_costs_one_request(github, follow, no_details, settings):
    settings.CRAWL_PEOPLE = 2
    somebody = follow("reader", 150)
    crawl()
    next(iter(somebody.stars)).fields["stargazers_count"] = 99  # So that it is no mere 304.
    StarList.objects.filter(starrer__login="reader").update(due_at=timezone.now())
    github.calls.clear()
    crawl()
    assert [call.path for call in github.calls] == ["/users/reader/starred"]


def test_active_people_are_revisited_sooner(github, follow):
    follow("active", 10)
    follow("dormant", 0).star(github.repo("a/old"), timezone.now() - timedelta(days=400))
    crawl()
    due = dict(StarList.objects.values_list("starrer__login", "due_at"))
    assert due["active"] < timezone.now() + timedelta(hours=7) < timezone.now() + timedelta(days=29) < due["dormant"]


def test_own_repos_readmes_and_parents_are_fetched_most_starred_first(github, follow):
    rare, fork = github.repo("a/rare"), github.repo("a/fork", readme="# Fork", parent=github.repo("b/origin"))
    follow("one", [rare, fork]), follow("two", [fork])
    github.repo("one/own")
    crawl()
    assert Repo.objects.filter(owner="one").exists()
    assert Repo.objects.get(full_name="a/fork").parent.full_name == "b/origin"
    assert (
        dict(Readme.objects.values_list("repo__full_name", "text")).items()
        >= {"a/fork": "# Fork", "a/rare": ""}.items()
    )
    assert github.asked("readme")[0].path == "/repos/a/fork/readme"


def test_deleted_blocked_and_newly_private_repos_leave_the_shelves(github, follow):
    deleted, dmca, banned, hidden = repos = [github.repo(f"keeper/{name}", readme="Old") for name in "abcd"]
    follow("reader", repos)
    crawl()
    github.delete_repo(deleted)
    dmca.blocked, banned.blocked, hidden.fields["private"], hidden.readme = 451, 403, True, "Secret"
    CrawlTask.objects.filter(kind="details").update(due_at=timezone.now())
    crawl()
    assert [repo.full_name for repo in Repo.objects.showable()] == ["some/thing"]
    assert not Readme.objects.exclude(text="").exists()


def test_imports_are_matched_with_github(github, follow):
    moved = github.repo("old/name")
    github.rename_repo(moved, "new/name")
    github.person("declared", [moved]), github.person("reader-001", 3)
    Starrer.objects.create(source="github", login="declared")
    imported = Starrer.objects.create(source="imported", login="reader-001")
    imported.stars.create(repo=Repo.objects.create(full_name="old/name"), exact=False)
    crawl()
    starrers = Starrer.objects.filter(stars__repo__full_name="new/name")
    assert {starrer.login for starrer in starrers} == {"declared", "reader-001"}
    assert not github.asked("reader-001")


def test_the_crawl_leaves_quota_for_visitors_and_carries_on_later(github, follow, no_details):
    github.hourly = 10
    for number in range(10):
        follow(f"reader-{number}")
    assert "quota is spent" in crawl()
    assert site_client().me().login == "keeper"
    assert 403 not in {call.status for call in github.calls}

    github.hourly, github.windows = 5000, {}
    Quota.objects.update(resets_at=timezone.now())
    crawl()
    assert len(corpus()) == len(github.asked("starred")) == 11


def test_a_short_secondary_limit_is_waited_out(github, follow):
    follow("reader")
    github.fail("reader/starred", 403, headers={"retry-after": "1"}, times=1)
    crawl()
    assert "reader" in corpus()


def test_one_failing_person_holds_up_nobody(github, follow):
    follow("broken"), follow("fine")
    github.fail("broken", 500)
    crawl()
    assert corpus() == {"keeper", "fine"}


def test_an_outage_ends_the_run_with_its_error_on_record(github, follow):
    for number in range(8):
        follow(f"reader-{number}")
    github.fail("reader", 200, b"<html>")
    with pytest.raises(Refusal):
        crawl()
    assert len(github.asked("reader")) == crawler.FAILURES_IN_A_ROW
    assert "made no sense" in Job.objects.get(name="crawl").error


def test_the_corpus_stops_growing_at_its_limit(follow, settings):
    settings.CRAWL_PEOPLE = 3
    for number in range(5):
        follow(f"reader-{number}")
    crawl()
    assert len(corpus()) == 3


def test_only_a_young_corpus_stops_early_for_its_first_model(follow, no_details, monkeypatch):
    monkeypatch.setattr(crawler, "YOUNG_STARS", 50)
    monkeypatch.setattr(crawler, "AMPLE_STARS", 100)
    follow("reader", 350)
    assert "first model" in crawl()
    assert Star.objects.count() == 101
    crawl()
    assert Star.objects.count() == 351


@pytest.mark.parametrize(
    ("path", "status", "body"), [("starred", 404, None), ("starred", 200, b"[]"), ("user", 404, None)]
)
def test_when_github_shows_nobodys_stars_the_corpus_stays(github, follow, no_details, path, status, body):
    for number in range(3):
        follow(f"reader-{number}")
    crawl()
    before = corpus(), Star.objects.count()
    github.fail(path, status, body)
    for _ in range(3):
        StarList.objects.update(due_at=timezone.now())
        with suppress(Refusal):  # If there was nothing else to read.
            crawl()
        job = Job.objects.get(name="crawl")
        assert "GitHub shows nobody's stars" in job.error + job.step
    assert (corpus(), Star.objects.count()) == before


def test_a_corpus_too_small_to_tell_an_outage_from_privacy_is_hidden_but_kept(github, follow, no_details):
    follow("reader")
    crawl()
    github.fail("starred", 200, b"[]")
    for _ in range(3):
        StarList.objects.update(due_at=timezone.now())
        crawl()
    assert (corpus(), Star.objects.count()) == (set(), 2)


def test_a_little_starred_repo_that_is_on_show_leaves_when_it_is_deleted(github, follow, no_details):
    follow("reader", [doomed := github.repo("a/doomed")])
    crawl()
    github.delete_repo(doomed)
    note_shown(Repo.objects.values_list("pk", flat=True), to=None)
    crawl()
    assert [repo.full_name for repo in Repo.objects.showable()] == ["some/thing"]


def test_a_crawl_whose_every_read_is_refused_fails_in_githubs_words(github, follow):
    client.token_owner()
    github.fail("", 403, {"message": "Resource not accessible by personal access token"})
    with pytest.raises(Refusal, match=r"Every read failed.*not accessible by personal access token"):
        crawl()
    assert Job.objects.get(name="crawl").state == "failed"


def test_a_crawl_says_what_it_put_off(github, follow):
    follow("guarded")
    github.fail("guarded/starred", 403, {"message": "The organization forbids it"})
    assert "put off: 1. The last: GitHub answered with error 403. It says: “The organization forbids it”" in crawl()

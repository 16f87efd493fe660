import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.github import quota, records
from catalog.github.client import public_client, site_client
from catalog.github.errors import BadCredentials, Forbidden, NotFound, RateLimited, Unavailable
from catalog.models import Quota
from tests.fixtures import github_server
from tests.fixtures.github_server import GitHub


def seconds_until(moment):
    return (moment - timezone.now()).total_seconds()


def test_pages_are_followed_by_their_links(github):
    github.person("reader", 130)
    first = site_client().stars("reader")
    second = site_client().stars("reader", first.next_page)
    assert (len(first.stars), first.pages, len(second.stars), second.next_page) == (100, 2, 30, "")
    assert first.stars[0][1] > first.stars[-1][1] > second.stars[0][1]
    assert github.calls[0].headers["X-GitHub-Api-Version"] == "2026-03-10"


def test_an_unchanged_page_costs_no_quota(github, token_owner):
    github.person("reader", 3)
    assert site_client().stars("reader", etag=site_client().stars("reader").etag) is None
    assert Quota.objects.get().remaining == 4999


def test_a_renamed_repo_is_followed(github):
    github.rename_repo(github.repo("old/name"), "new/name")
    assert site_client().repo("old/name").full_name == "new/name"
    assert [call.status for call in github.calls] == [301, 200]


@pytest.mark.parametrize("status", [403, 451])
def test_a_blocked_repo_is_not_found(github, status):
    github.repo("a/b").blocked = status
    with pytest.raises(NotFound):
        site_client().repo("a/b")


def test_a_private_repo_that_the_token_sees_is_dropped(github, token_owner):
    token_owner.star(github.repo("keeper/secret", private=True))
    page = site_client().stars("keeper")
    assert (page.entries, page.stars, site_client().search("")) == (1, [], [])
    with pytest.raises(NotFound):
        site_client().repo("keeper/secret")


def test_the_tokens_owner_is_looked_at_without_the_token(github, token_owner):
    public_client(token_owner.id).sees_stars("keeper")
    public_client(token_owner.id + 1).sees_stars("keeper")
    assert [call.caller for call in github.asked("starred")] == ["anonymous", token_owner]


@pytest.mark.parametrize(("status", "header"), [(301, "Location"), (200, "Link")])
def test_no_request_follows_a_pointer_to_another_host(github, token_owner, status, header):
    with GitHub() as elsewhere:
        target = f"{elsewhere.url}/users/keeper/starred"
        github.fail("starred", status, b"[]", {header: target if status == 301 else f'<{target}>; rel="next"'})
        with pytest.raises(Unavailable):
            site_client().stars("keeper")
        with pytest.raises(Unavailable):
            site_client().stars("keeper", target)
    assert elsewhere.calls == []


def test_null_fields_and_nul_bytes_do_no_harm(github):
    nulls = dict.fromkeys(["owner", "language", "topics", "created_at", "stargazers_count", "archived"])
    github.repo("a/b", readme="# Hi\0", description="a\0b\ud800", **nulls)
    assert site_client().repo("a/b").description == "ab?"
    assert site_client().readme("a/b") == "# Hi"


@settings(max_examples=50, derandomize=True)
@given(st.text(st.characters(exclude_categories=()), max_size=20))
def test_any_description_can_be_stored(text):
    description = records.repo({"id": 1, "full_name": "a/b", "description": text}).description
    assert b"\0" not in description.encode()


def test_a_star_from_the_future_is_dated_now(github):
    github.person("reader").star(github.repo("a/b"), timezone.now() + timedelta(days=3))
    assert site_client().stars("reader").stars[0][1] <= timezone.now()


@pytest.mark.parametrize("body", [b'[{"starred_at": "20', b"<html>Unicorn</html>", b'{"message": "Hi"}', b"[3]"])
def test_a_broken_reply_is_an_outage(github, body):
    github.fail("starred", 200, body)
    with pytest.raises(Unavailable):
        site_client().stars("reader")


def test_a_server_error_is_tried_once_more(github):
    github.person("reader")
    github.fail("reader", 502, b"<html>", times=3)
    with pytest.raises(Unavailable):
        site_client().person("reader")
    assert site_client().person("reader").login == "reader"
    assert len(github.calls) == 4


def test_other_refusals_are_told_from_limits(github, settings):
    github.fail("reader", 403, {"message": "Resource not accessible by personal access token"})
    with pytest.raises(Forbidden):
        site_client().person("reader")
    settings.GITHUB_TOKEN = "expired-token"
    with pytest.raises(BadCredentials, match="GITHUB_TOKEN") as refusal:
        site_client().me()
    assert "expired-token" not in str(refusal.value)


def test_nothing_is_sent_once_the_quota_is_spent(github, token_owner):
    github.hourly = 2
    site_client().me(), site_client().me()
    with pytest.raises(RateLimited) as limit:
        site_client().me()
    assert len(github.calls) == 2
    assert 3500 < seconds_until(limit.value.until) <= 3600
    assert site_client().search("") == []  # That has a quota of its own.

    github.windows.clear()
    Quota.objects.update(resets_at=timezone.now())
    assert site_client().me().login == "keeper"


def test_a_quota_that_something_else_spent_is_waited_out(github, token_owner):
    github.windows[token_owner, "core"] = [5000, int(time.time()) + 600]
    for _ in range(2):
        with pytest.raises(RateLimited) as limit:
            site_client().me()
        assert 500 < seconds_until(limit.value.until) <= 600
    assert len(github.calls) == 1


def test_background_requests_leave_a_reserve(github, token_owner):
    github.hourly = 5
    with pytest.raises(RateLimited):
        for _ in range(5):
            site_client(reserve=0.2).me()
    assert len(github.calls) == 4
    assert site_client().me().login == "keeper"


@pytest.mark.parametrize("status", [403, 429])
def test_retry_after_holds_back_every_request(github, token_owner, status):
    site_client().search("")
    github.fail("/user", status, headers={"retry-after": "300"})
    for request in (site_client().me, site_client().me, lambda: site_client().search("")):
        with pytest.raises(RateLimited) as limit:
            request()
        assert 200 < seconds_until(limit.value.until) <= 300
    assert len(github.calls) == 2


def test_a_secondary_limit_without_a_time_doubles_the_pause(github, token_owner):
    github.fail("/user", 403, {"message": "You have exceeded a secondary rate limit"})
    for minutes in (1, 2, 4):
        Quota.objects.update(paused_until=timezone.now())
        with pytest.raises(RateLimited) as limit:
            site_client().me()
        assert round(seconds_until(limit.value.until) / 60) == minutes


def test_background_requests_take_turns(github, monkeypatch):
    waits = []
    monkeypatch.setattr(quota, "PACE", timedelta(minutes=1))
    monkeypatch.setattr(quota.time, "sleep", waits.append)
    allowance = quota.check("any", "core", 0)
    for _ in range(3):
        quota.wait_for_turn(allowance)
    assert [round(wait / 60) for wait in waits] == [1, 2, 3]


def test_the_admin_shows_the_remaining_quota(github, token_owner, settings, admin_client):
    site_client().me()
    page = admin_client.get("/admin/catalog/quota/").text
    assert str(Quota.objects.get(credential__startswith="GITHUB_TOKEN").remaining) in page
    assert settings.GITHUB_TOKEN not in page


def test_a_graphql_query_that_fails_whole_says_why(github, token_owner):
    with pytest.raises(Unavailable, match="It says: “Resource limits exceeded"):
        site_client().repos([f"a/b{number}" for number in range(100)])


def test_at_githubs_real_speed_pages_of_stars_meet_the_secondary_limit(github, token_owner, monkeypatch):
    github.person("reader", 100)
    github.latency = github_server.real_latency
    monkeypatch.setattr(github_server, "time", SimpleNamespace(time=time.time, sleep=lambda _: None))
    monkeypatch.setattr(github_server, "SECONDS_A_MINUTE", 9)  # A tenth, and so a tenth of the pages.
    with pytest.raises(RateLimited):
        for _ in range(12):
            site_client().stars("reader")
    assert all(1 <= call.seconds <= 1.7 for call in github.calls[:-1])

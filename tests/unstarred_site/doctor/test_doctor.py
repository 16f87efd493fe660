from contextlib import suppress
from io import StringIO
from urllib.parse import urlsplit

import psycopg
import pytest
from django.core.management import call_command
from django.utils import timezone

from accounts.syncing.lookup import find_starrer
from catalog.errors import Refusal
from catalog.github.client import token_owner as owner_of_the_token
from librarian.models import Spend
from tests.fixtures import claude_replies as replies
from tests.fixtures import public
from tests.fixtures.browser import sign_in
from tests.fixtures.github_world import watch_event
from unstarred_site.http import checklist


@pytest.fixture
def services(github, token_owner, oauth_app, claude, settings, tmp_path):
    """All of them, in good order."""
    repo = github.repo("octocat/Hello-World")
    settings.GITHUB_ARCHIVE_URLS = [github.archive("one", [watch_event(github.person("octocat", [repo]), repo)])]
    claude.default = lambda body: replies.fingerprint()
    public.write_graph(tmp_path, {"a/b": ["c/d"]}, {"a/b": 1, "c/d": 1})
    public.write_list(tmp_path, timezone.localdate(), "", ["a/b"])
    with public.serving(tmp_path) as server:
        settings.GRAPH_URL = settings.TRENDING_URL = server.url
        yield server


def doctor():
    with suppress(Refusal):
        call_command("doctor", stdout=(output := StringIO()))
    return " ".join(output.getvalue().split())


def test_with_everything_in_order_each_check_passes_in_one_call(services, github, claude):
    call_command("doctor", stdout=(output := StringIO()))
    assert [line.split()[0] for line in output.getvalue().splitlines()] == ["ok"] * 14
    assert len(github.calls) <= 7
    assert len(claude.requests) == 2
    assert sum(spend.cost for spend in Spend.objects.all()) < 0.01


def test_what_is_not_set_up_is_no_failure(github, settings):
    github.person("octocat", [github.repo("octocat/Hello-World")])
    settings.GRAPH_URL = settings.TRENDING_URL = ""
    call_command("doctor", stdout=(output := StringIO()))
    assert "off     Anthropic key: ANTHROPIC_API_KEY is not set." in output.getvalue()


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [(replies.NO_CREDIT, "Buy credits"), (replies.SPEND_LIMIT, "Raise the spend limit")],
)
def test_anthropics_own_words_come_with_advice(services, claude, refusal, advice):
    claude.refusal = refusal
    assert f"Anthropic says: “{refusal.message}” {advice}" in doctor()
    with pytest.raises(Refusal, match="These checks failed: Anthropic key"):
        call_command("doctor", stdout=StringIO())


def test_a_key_without_a_workspace_works_once_one_is_named(services, claude, settings):
    claude.workspace = "wrkspc_1"
    assert "Set ANTHROPIC_WORKSPACE_ID" in doctor()
    settings.ANTHROPIC_WORKSPACE_ID = "wrkspc_1"
    assert "FAILED" not in doctor()


def test_a_mistyped_model_and_a_reply_that_is_not_json_are_told_apart(services, claude, settings):
    settings.CLAUDE_CHAT_MODEL, claude.default = "claude-sonet", lambda body: replies.Reply("Sure!")
    said = doctor()
    assert "“model: claude-sonet” Set UNSTARRED_CLAUDE_CHAT_MODEL" in said
    assert "not the JSON that was asked for: 'Sure!' Set UNSTARRED_CLAUDE_FINGERPRINT_MODEL" in said


def test_each_failure_of_github_and_the_public_data_is_named(services, github, settings):
    github.fail("/starred", 200, b"[]")
    github.fail("/search", 403, {"message": "Searching\nis\0 off"})
    github.archives.clear()
    services.failing.add("/v2/borders.geojson")
    settings.TRENDING_URL = "http://me:hunter2@127.0.0.1:9/master.tar.gz"
    said = doctor()
    assert "FAILED Star lists: GitHub shows none of octocat's stars." in said
    assert "FAILED GitHub search: GitHub answered with error 403. It says: “Searching is off”" in said
    assert "FAILED Event archive: Its server answered 404" in said
    assert "FAILED Co-star graph: Its server answered 503" in said
    assert "FAILED Trending lists: Its server can't be reached" in said
    assert "hunter2" not in said


@pytest.mark.parametrize("owner_was_known", [False, True])
def test_a_revoked_token_is_on_the_checklist_and_the_app_takes_its_place(services, github, owner_was_known):
    if owner_was_known:
        owner_of_the_token()
    github.tokens.clear()
    assert find_starrer("octocat").stars.count() == 1
    assert [call.status for call in github.calls].count(401) == 1
    assert "Bad credentials" in next(step.state for step in checklist.steps() if step.name == "Crawl")
    assert "“Bad credentials” Make a personal token" in doctor()


def test_the_admin_checks_the_services_once_and_again_on_request(page, services, claude, admin_user):
    sign_in(page, admin_user)
    page.goto("/admin/")
    page.get_by_text("It is keeper's.").wait_for()
    page.reload()
    assert len(claude.requests) == 2
    claude.refusal = replies.NO_CREDIT
    page.get_by_role("button", name="Check again").click()
    page.get_by_text("credit balance is too low").wait_for()


def test_only_the_operator_can_start_the_checks(db, client):
    assert client.post("/admin/doctor").status_code == 403


def test_an_ordinary_role_is_told_what_a_superuser_must_run_and_then_works(unstarred, new_database):
    url = new_database()
    role = urlsplit(url).path[1:]
    as_role = urlsplit(url)._replace(netloc=f"{role}@").geturl()
    with psycopg.connect(url, autocommit=True) as superuser:
        superuser.execute(f"CREATE ROLE {role} LOGIN")
        [line] = unstarred("tidy", DATABASE_URL=as_role).stderr.splitlines()
        assert "permission denied to create extension" in line
        superuser.execute(line.rpartition(": ")[2])
    result = unstarred("tidy", DATABASE_URL=as_role)
    assert result.returncode == 0, result.stderr

import logging
from urllib.parse import urlsplit

import httpx
import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import connection
from django_q.models import OrmQ

from accounts.models import Account
from accounts.people import starrer_of
from catalog.models import Star, Starrer
from tests.fixtures.github import run_tasks
from unstarred_site.http.operator_link import new_link


def test_signing_in_uses_pkce_and_asks_for_no_scopes(github, sign_in_as, client):
    assert sign_in_as(github.person("Reader", 3)).url == "/"
    (asked,) = github.asked("authorize")
    assert asked.query["code_challenge_method"] == "S256"
    assert not asked.query.get("scope")
    assert starrer_of(get_user(client)).login == "Reader"


def test_only_the_first_page_is_read_while_the_visitor_waits(github, sign_in_as):
    sign_in_as(github.person("reader", 250))
    assert Star.objects.count() == 100
    assert len(github.calls) == 5  # Consent, token, profile, the privacy check and a page.


def test_tokens_are_nowhere_in_plain_text(github, sign_in_as, caplog):
    caplog.set_level(logging.DEBUG)
    sign_in_as(github.person("reader", 3))
    written = repr([queued.task for queued in OrmQ.objects.all()])
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT "{table}"::text FROM "{table}"')
            written += repr(cursor.fetchall())
    written += repr([session.get_decoded() for session in Session.objects.all()])
    run_tasks()
    assert "reader" in written
    assert not [token for token in [*github.tokens, *github.refresh_tokens] if token in written + caplog.text]


def test_somebody_who_renamed_has_the_same_account_and_their_successor_another(github, sign_in_as, client):
    first = github.person("name", 2)
    sign_in_as(first)
    user = get_user(client)
    github.rename_person(first, "renamed")
    client.logout()
    sign_in_as(github.person("name", 1))
    assert starrer_of(get_user(client)).stars.count() == 1
    client.logout()
    sign_in_as(first)
    assert (get_user(client), starrer_of(user).login) == (user, "renamed")


def test_an_account_cannot_be_linked_to_a_second_login(github, sign_in_as, client):
    sign_in_as(github.person("one", 1))
    response = sign_in_as(github.person("two", 1))
    assert "Sign out first" in client.get(response.url).text
    assert starrer_of(get_user(client)).login == "one"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (None, "You declined"),
        (("access_token", 200, {"error": "bad_verification_code"}), "Try again"),
        (("access_token", 502, b"<html>"), "in a few minutes"),
        (("/user", 503), "in a few minutes"),
    ],
)
def test_a_failed_sign_in_says_why(github, sign_in_as, client, fault, message):
    if fault:
        github.fail(*fault)
    response = sign_in_as(fault and github.person("reader"))
    assert message in client.get(response.url).text
    assert not User.objects.exists()


def test_a_callback_from_another_browser_is_refused(github, oauth_app, client):
    github.at_the_browser = github.person("reader")
    back = urlsplit(httpx.get(client.post("/login/github/").url).headers["location"])
    client.cookies.clear()
    assert client.get(f"{back.path}?{back.query}").url == "/sign-in"
    assert not User.objects.exists()


def test_without_an_oauth_app_the_page_says_what_to_create(github, client):
    page = client.get("/sign-in").text
    assert "http://testserver/complete/github/" in page
    assert "GITHUB_CLIENT_SECRET" in page


def test_the_operator_is_the_owner_of_the_token(github, token_owner, client):
    token_owner.star(github.repo("a/b"))
    token_owner.private = True
    client.get(new_link(""))
    starrer = starrer_of(get_user(client))
    assert (starrer.login, starrer.private, starrer.stars.count()) == ("keeper", True, 1)
    assert [call.caller for call in github.asked("starred")] == ["anonymous", token_owner]


def test_the_operator_who_signs_in_with_github_gets_an_ordinary_account(github, sign_in_as, client, admin_user):
    client.force_login(admin_user)
    sign_in_as(None)
    assert get_user(client) == admin_user
    sign_in_as(github.person("reader", 1))
    assert "is not an admin" in client.get("/account").text
    assert (starrer_of(get_user(client)).login, client.get("/admin/").status_code) == ("reader", 302)
    assert not admin_user.social_auth.exists()


def test_without_a_token_the_operator_types_a_login(github, admin_client, admin_user):
    github.person("Reader", 120)
    assert "has nobody called" in admin_client.post("/account/login", {"login": "typo"}, follow=True).text
    admin_client.post("/account/login", {"login": "@reader"})
    run_tasks()
    assert starrer_of(admin_user).stars.count() == 120
    assert Account.objects.get().synced_at


def test_a_typed_login_gives_no_access_to_private_stars(github, admin_client, admin_user):
    github.person("reader", 1)
    admin_client.post("/account/login", {"login": "reader"})
    Starrer.objects.update(private=True)
    assert starrer_of(admin_user) is None


def test_only_the_operator_may_type_a_login(github, sign_in_as, client):
    sign_in_as(github.person("reader"))
    assert client.post("/account/login", {"login": "other"}).status_code == 403

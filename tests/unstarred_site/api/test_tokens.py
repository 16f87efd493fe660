import re

import pytest
from django.contrib.auth.models import User
from django.core import serializers
from django.test import Client

from unstarred_site.api import tokens
from unstarred_site.api.models import Token

PAGE, PRIVATE = "/account/tokens", "/api/v1/me/mutes"


@pytest.fixture
def owner(db, client):
    client.force_login(user := User.objects.create_user("owner"))
    return user


def status(secret):
    return Client().get(PRIVATE, headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_token_is_shown_once_and_works_until_it_is_revoked(client, owner):
    assert PAGE in client.get("/account").text
    made = client.post(PAGE, {"name": "<b>Laptop</b>"})
    secret = re.search(r"unstarred_[\w-]{43}", made.text)[0]
    assert "no-store" in made["Cache-Control"]
    assert (status(secret), status(secret[:-1])) == (200, 401)

    page, export = client.get(PAGE), client.get("/account/export")
    assert "&lt;b&gt;Laptop" in page.text
    assert [(each["name"], bool(each["used_on"])) for each in export.json()["api_tokens"]] == [("<b>Laptop</b>", True)]
    assert secret not in page.text + export.text + serializers.serialize("json", Token.objects.all())
    assert Token.objects.get().digest not in export.text

    client.post(f"{PAGE}/{Token.objects.get().pk}/revoke")
    assert status(secret) == 401


def test_a_token_is_its_owners_alone_and_ends_with_their_account(client, owner):
    stranger = User.objects.create_user("stranger")
    secret = tokens.issue(stranger, "The stranger's")

    assert "The stranger" not in client.get(PAGE).text + client.get("/account/export").text
    assert client.post(f"{PAGE}/{Token.objects.get().pk}/revoke").status_code == 404
    assert status(secret) == 200
    User.objects.filter(pk=stranger.pk).update(is_active=False)
    assert status(secret) == 401


def test_a_token_opens_no_page(admin_user, api_of):
    for path in (PAGE, "/account/export", "/admin/"):
        assert api_of(admin_user).get(path).status_code == 302


def test_a_sign_in_changes_nothing_without_its_csrf_token(owner):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(owner)
    assert (browser.get(PRIVATE).status_code, browser.put(f"{PRIVATE}/topic/vim").status_code) == (200, 403)


def test_tokens_need_a_name_and_are_limited(client, owner):
    for name in (" ", "x" * 61, "a\0"):
        assert client.post(PAGE, {"name": name}).status_code == 400
    for _ in range(tokens.MAX_TOKENS):
        tokens.issue(owner, "Old")
    assert "Revoke one first" in client.post(PAGE, {"name": "One more"}).text
    assert Token.objects.count() == tokens.MAX_TOKENS


def test_reloading_the_page_of_a_new_token_makes_no_second(client, owner):
    client.post(PAGE, {"name": "Laptop"})

    assert "You have a token called “Laptop”" in client.post(PAGE, {"name": "Laptop"}).text
    assert Token.objects.count() == 1

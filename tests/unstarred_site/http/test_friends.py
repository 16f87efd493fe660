"""Inviting friends, and closing the site to everybody else."""

from datetime import datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from selectolax.lexbor import LexborHTMLParser

from accounts import invitations
from accounts.models import Account
from accounts.people import starrer_of
from catalog.models import Removal, Starrer
from recommender.feedback import feeds
from tests.fixtures.github import run_tasks
from tests.fixtures.urls import fixed_paths
from unstarred_site.api import tokens

pytestmark = pytest.mark.django_db


def link_on(page):
    return LexborHTMLParser(page.text).css_first("#link").attributes["value"]


@pytest.fixture
def friend():
    user = invitations.invite("Ana")
    user.client = Client()
    user.client.post(invitations.link_for(user))
    User.objects.update(last_login=user.date_joined - timedelta(minutes=1))
    return user


def test_a_link_survives_a_preview_and_then_works_once(admin_client, client):
    link = link_on(admin_client.post("/account/friends", {"name": " Ana  <b> "}, follow=True))
    assert "Welcome, Ana &lt;b&gt;" in Client().get(link).text
    assert client.post(link).url == "/account"
    assert client.get("/account/export").json()["account"]["invited_as"] == "Ana <b>"
    assert client.post(link).url == "/"
    assert Client().post(link).status_code == 410
    assert client.get("/account/friends").status_code == 403
    assert client.get("/admin/").status_code == 302


def test_a_friend_signs_in_on_another_device_or_with_a_new_link_to_the_same_account(friend, admin_client):
    assert Client().post(link_on(friend.client.get("/account/device"))).status_code == 302
    assert Client().post(link_on(admin_client.get("/account/friends", {"link": friend.pk}))).status_code == 302
    assert f"/invitation/{friend.pk}/" in call_command("invite", "ana", "--again")
    assert invitations.friends().get() == friend
    assert admin_client.get("/account/device").status_code == 403


def test_a_second_friend_of_the_same_name_gets_no_link_to_the_firsts_account(friend, admin_client):
    page = admin_client.post("/account/friends", {"name": "ana"}, follow=True).text
    assert "Ana has an account already" in page
    assert "/invitation/" not in page


def test_a_link_is_good_for_a_week_for_its_own_active_friend_alone(client, admin_user, monkeypatch):
    ana, bo = invitations.invite("Ana"), invitations.invite("Bo")
    link = invitations.link_for(ana)
    User.objects.filter(pk=bo.pk).update(is_active=False)
    for wrong in (link.replace(f"/{ana.pk}/", f"/{admin_user.pk}/"), *map(invitations.link_for, [admin_user, bo])):
        assert client.post(wrong).status_code == 410
    monkeypatch.setattr(invitations.Links, "_now", lambda _: datetime.now() + timedelta(days=8))
    assert client.post(link).status_code == 410


@pytest.mark.parametrize("name", ["", "  ", "a" * 101, "a\0b"])
def test_a_friend_needs_a_name(admin_client, name):
    assert "Give your friend" in admin_client.post("/account/friends", {"name": name}, follow=True).text


def test_a_typed_login_gives_a_friend_no_rights_over_it(friend, github, sign_in_as):
    sign_in_as(person := github.person("owner", 3))
    run_tasks()
    friend.client.post("/account/login", {"login": "owner"})
    assert starrer_of(friend).stars.count() == 3
    person.private = True
    Starrer.objects.update(private=True)
    assert friend.client.get("/account/export").json()["stars"] == []
    friend.client.post("/account/delete", {"sure": "on", "keep_out": "on"})
    assert Starrer.objects.get().stars.count() == 3
    assert not Removal.objects.exists()
    assert not invitations.friends()


@pytest.mark.parametrize("private", [False, True])
def test_the_sites_token_proves_nothing_about_a_friend_who_types_its_owner(friend, github, token_owner, private):
    token_owner.star(github.repo("some/thing"))
    token_owner.private = private
    friend.client.post("/account/login", {"login": "keeper"})
    friend.client.get("/account/sync")
    run_tasks()
    assert list(Account.objects.values_list("proof", flat=True)) == ([] if private else ["none"])
    assert len(friend.client.get("/account/export").json()["stars"]) == (0 if private else 1)


def test_a_friend_can_upload_their_stars_instead(friend):
    assert "/stars/upload" in friend.client.get("/account").text
    friend.client.post("/stars/upload", {"file": SimpleUploadedFile("stars.txt", b"some/thing\nother/thing\n")})
    assert len(friend.client.get("/account/export").json()["stars"]) == 2


class TestAClosedSite:
    @pytest.fixture(autouse=True)
    def closed(self, settings):
        settings.CLOSED = True

    def test_a_stranger_gets_only_the_way_in(self, client):
        paths = [*fixed_paths(), "/u/somebody", "/r/a/b", "/admin/", "/api/v1/shelf/somebody", "/mcp", "/nowhere"]
        answered = set()
        for path in paths:
            for response in (client.get(path), client.post(path)):
                if response.status_code != 401 and not response.get("Location", "").startswith("/sign-in"):
                    answered.add(path)
        assert answered == {"/sign-in", "/sign-out", "/admin/login/"}
        assert "invited" in client.get("/search?q=x", follow=True).text
        assert client.get("/about", headers={"HX-Request": "true"})["HX-Redirect"].startswith("/sign-in")
        assert [client.get(path).status_code for path in ("/healthz", "/static/site.css")] == [200, 200]

    def test_a_friend_and_their_programs_get_in_until_they_are_shut_out(self, friend, client):
        def statuses():
            return [
                friend.client.get("/about").status_code,
                client.get("/api/v1/schema", headers={"Authorization": f"Bearer {token}"}).status_code,
                client.get(f"/feed/{friend.feed.token}.atom").status_code,
            ]

        token = tokens.issue(friend, "mine")
        feeds.issue(friend)
        assert statuses() == [200, 200, 503]  # The feed waits for a model.
        assert client.get("/api/v1/schema", headers={"Authorization": "Bearer guess"}).status_code == 401
        assert client.get("/mcp", headers={"Authorization": f"Bearer {token}"}).status_code == 405  # Its own answer.
        User.objects.update(is_active=False)
        assert statuses() == [302, 401, 404]

    def test_github_makes_no_new_account_but_signs_an_earlier_one_in(self, github, sign_in_as, client, settings):
        settings.CLOSED = False
        sign_in_as(early := github.person("early", 1))
        client.logout()
        settings.CLOSED = True
        assert "closed to new accounts" in sign_in_as(github.person("late", 1)).text
        assert User.objects.count() == 1
        sign_in_as(early)
        assert client.get("/account").status_code == 200

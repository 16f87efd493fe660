import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from accounts.syncing import lookup
from accounts.tidy import tidy
from catalog.crawl.people import crawled, recruit, visit
from catalog.github.records import Person
from catalog.models import Removal, Repo, Star, Starrer
from tests.fixtures.github import run_tasks


@pytest.fixture
def somebody(github, sign_in_as):
    person = github.person("Reader", 3)
    sign_in_as(person)
    run_tasks()
    return person


def test_the_export_has_their_stars_and_no_token(github, somebody, client):
    response = client.get("/account/export")
    assert [star["full_name"] for star in response.json()["stars"]] == [repo.full_name for repo in somebody.stars]
    assert response.json()["account"]["login"] == "Reader"
    assert not [token for token in github.tokens if token in response.text]


def test_deletion_takes_their_stars_and_withdraws_the_grant(github, somebody, client):
    assert "Nothing was deleted" in client.post("/account/delete", follow=True).text
    client.post("/account/delete", {"sure": "on"})
    assert not (User.objects.exists() or Starrer.objects.exists() or Star.objects.exists() or github.tokens)
    assert not get_user(client).is_authenticated
    assert lookup.find_starrer("reader").stars.count() == 3


def test_deletion_works_while_github_is_down(github, somebody, client):
    github.fail("", 503)
    client.post("/account/delete", {"sure": "on"})
    assert not User.objects.exists()


def test_somebody_who_opts_out_stays_out_under_any_login(github, somebody, client):
    client.post("/account/delete", {"sure": "on", "keep_out": "on"})
    github.rename_person(somebody, "renamed")
    for login in ("reader", "renamed"):
        with pytest.raises(lookup.Removed):
            lookup.find_starrer(login)
    assert not Starrer.objects.exists()


def test_somebody_removed_can_have_a_private_shelf_or_rejoin(somebody, sign_in_as, client):
    call_command("remove_login", "@reader")
    assert not Star.objects.exists()
    sign_in_as(somebody)
    run_tasks()
    assert (Star.objects.count(), Starrer.objects.public().count()) == (3, 0)
    assert "removal list" in client.get("/account").text
    client.post("/account/rejoin")
    run_tasks()
    assert Starrer.objects.real_corpus().exists()


def test_removal_during_a_sync_ends_it(github, sign_in_as, client):
    sign_in_as(github.person("reader", 101))
    call_command("remove_login", "reader")
    run_tasks()
    assert (Star.objects.count(), "were deleted" in client.get("/account/sync").text) == (0, True)


def test_the_operator_removes_a_login_in_the_admin(github, admin_client):
    Starrer.objects.create(source="imported", login="Reader")
    admin_client.post("/admin/catalog/removal/add/", {"login": "https://github.com/READER"})
    assert (Removal.objects.get().login, Starrer.objects.count()) == ("reader", 0)


def test_the_operator_deleting_their_account_leaves_a_typed_logins_stars(github, admin_client):
    Starrer.objects.create(source="imported", login="reader")
    admin_client.post("/account/login", {"login": "reader"})
    admin_client.post("/account/delete", {"sure": "on", "keep_out": "on"})
    assert (User.objects.count(), Starrer.objects.count(), Removal.objects.count()) == (0, 1, 0)


def test_stars_follow_a_user_who_was_deleted_in_the_admin(somebody):
    tidy()
    assert Star.objects.exists()
    User.objects.all().delete()
    tidy()
    assert not Star.objects.exists()


@pytest.mark.parametrize("path", ["/account/delete", "/account/rejoin", "/account/sync/now", "/account/login"])
def test_changes_need_a_post_and_a_sign_in(db, client, path):
    assert client.get(path).status_code == 405
    assert client.post(path).url.startswith("/sign-in")


@pytest.mark.parametrize("in_the_crawl", [False, True])
def test_a_login_that_the_operator_typed_and_left_is_as_it_was_before(github, admin_client, in_the_crawl):
    first, _ = github.person("first", 3), github.person("second", 3)
    if in_the_crawl:
        recruit([Person(first.id, "first")], 1)
        visit(crawled().get())
    for login in ("first", "second"):
        admin_client.post("/account/login", {"login": login})
        run_tasks()
        assert Starrer.objects.real_corpus().count() == in_the_crawl
    admin_client.post("/account/delete", {"sure": "on"})
    tidy()
    assert (Star.objects.count(), crawled().count(), Starrer.objects.real_corpus().count()) == (6, *[in_the_crawl] * 2)


@pytest.mark.parametrize("text", ["alice, bobby", "alice bobby", "alice,", "github.com/alice/ github.com/bobby"])
def test_a_removal_that_would_miss_somebody_is_refused(github, admin_client, text):
    assert "one login at a time" in admin_client.post("/admin/catalog/removal/add/", {"login": text}).text
    with pytest.raises((CommandError, lookup.NotALogin), match="one login at a time"):
        call_command("remove_login", "carol", text)
    assert not Removal.objects.exists()


def test_an_imported_name_that_is_no_login_can_be_removed(db):
    Starrer.objects.create(source="imported", login="Doe, Jo")
    call_command("remove_login", "doe, jo")
    assert not Starrer.objects.exists()


def test_removing_a_logins_next_holder_keeps_the_first_one_out(github, somebody, sign_in_as, client):
    client.post("/account/delete", {"sure": "on", "keep_out": "on"})
    github.rename_person(somebody, "renamed")
    sign_in_as(github.person("reader", 1))
    client.post("/account/delete", {"sure": "on", "keep_out": "on"})
    for login in ("reader", "renamed"):
        with pytest.raises(lookup.Removed):
            lookup.find_starrer(login)


@pytest.mark.parametrize("in_bulk", [False, True])
def test_deleting_a_user_in_the_admin_is_deleting_their_account(github, somebody, admin_client, in_bulk):
    user = User.objects.get(username=f"github:{somebody.id}")
    user.feedback.create(repo=Repo.objects.first(), kind="saved")
    Starrer.objects.create(source="imported", login="reader")
    path, form = f"/admin/auth/user/{user.pk}/delete/", {"post": "yes"}
    if in_bulk:
        path, form = "/admin/auth/user/", form | {"action": "delete_selected", "_selected_action": user.pk}
    assert "Reader" in admin_client.get("/admin/auth/user/").text
    assert "with their stars" in admin_client.get(f"/admin/auth/user/{user.pk}/delete/").text
    assert admin_client.post(path, form).status_code == 302
    assert not (Starrer.objects.exists() or github.tokens or User.objects.filter(pk=user.pk).exists())


def test_the_operator_can_deactivate_a_github_user(somebody, admin_client, client):
    user = get_user(client)
    form = {"username": user.username, "date_joined_0": "2025-01-01", "date_joined_1": "12:00"}
    assert admin_client.post(f"/admin/auth/user/{user.pk}/change/", form).status_code == 302
    assert not get_user(client).is_authenticated


def test_no_browser_keeps_the_page_that_says_somebody_has_left(github, somebody, client):
    call_command("remove_login", "reader")

    pages = [client.get(path) for path in ("/u/reader", "/u/reader/dossier")]

    assert [(page.status_code, "no-store" in page["Cache-Control"]) for page in pages] == [(410, True)] * 2


def test_the_next_holder_of_a_removed_login_has_a_shelf(github, somebody):
    call_command("remove_login", "reader")
    github.rename_person(somebody, "renamed")
    github.person("reader", 2)

    assert lookup.find_starrer("reader").stars.count() == 2
    with pytest.raises(lookup.Removed):
        lookup.find_starrer("renamed")

from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from django.core.management import call_command
from django.utils import timezone
from django_q.models import OrmQ

from accounts.models import Account
from accounts.syncing import lookup, sync
from catalog.models import JobRequest, Repo, Star, StarList, Starrer
from catalog.text import encoder
from tests.fixtures.github import run_tasks


@pytest.fixture
def synced(github, sign_in_as):
    def synced(stars, **traits):
        person = github.person("reader", stars, **traits)
        sign_in_as(person)
        run_tasks()
        return person

    return synced


def sync_again():
    Account.objects.update(due_at=timezone.now())
    call_command("sync")
    run_tasks()


@pytest.mark.parametrize("stars", [0, 3, 250])
def test_a_worker_reads_the_rest_and_their_own_repos(github, synced, stars):
    github.repo("reader/own")
    synced(stars)
    account = Account.objects.get()
    assert (account.starrer.stars.count(), account.stage, account.problem) == (stars, "idle", "")
    assert Repo.objects.filter(owner="reader").exists()
    assert Starrer.objects.real_corpus().exists() == bool(stars)


def test_progress_is_shown_and_the_page_is_told_of_the_end(github, sign_in_as, client):
    sign_in_as(github.person("reader", 201))
    running = client.get("/account/sync")
    assert "100 so far" in running.text
    assert 'value="1" max="3"' in running.text
    run_tasks()
    assert client.get("/account/sync")["HX-Trigger"] == "stars-changed"
    Account.objects.update(synced_at=timezone.now() - timedelta(minutes=1))
    ended = client.get("/account/sync?watching")
    assert (ended["HX-Trigger"], ended.text.strip()) == ("stars-changed", "")
    assert "HX-Trigger" not in client.get("/account/sync")


def test_a_long_list_takes_turns_with_other_peoples(github, sign_in_as, monkeypatch):
    monkeypatch.setattr(sync, "TURN_SECONDS", -1)
    sign_in_as(github.person("reader", 250))
    OrmQ.objects.all().delete()
    sync.work(Account.objects.get().pk)
    assert Star.objects.count() == 200
    run_tasks()
    assert Star.objects.count() == 250


def test_a_sync_whose_worker_died_is_resumed_by_the_waiting_page(github, sign_in_as, client):
    sign_in_as(github.person("reader", 150))
    OrmQ.objects.all().delete()
    Account.objects.update(due_at=timezone.now())
    client.get("/account/sync?watching")
    run_tasks()
    assert Star.objects.count() == 150
    assert len(github.asked("starred.*per_page=100")) == 2


@pytest.mark.parametrize(("status", "message"), [(500, "error 500"), (429, "quota")])
def test_a_held_up_sync_says_why_and_carries_on_later(github, synced, client, status, message):
    github.fail("page=2", status, headers={"retry-after": "0"})
    synced(150)
    assert message in client.get("/account/sync").text
    github.faults.clear()
    sync_again()
    assert (Star.objects.count(), Account.objects.get().problem) == (150, "")


def test_later_syncs_are_incremental_and_a_weekly_one_notices_unstars(github, synced):
    somebody = synced(150)
    somebody.star(github.repo("a/new"))
    somebody.unstar(list(somebody.stars)[149])
    sync_again()
    assert (Star.objects.count(), len(github.asked("page=2"))) == (151, 1)
    StarList.objects.update(full_at=timezone.now() - timedelta(days=8))
    sync_again()
    assert Star.objects.count() == 150


def test_a_visit_starts_a_sync_unless_the_last_was_recent(synced, client):
    synced(1)
    assert "Checking" not in client.get("/account/sync").text
    Account.objects.update(due_at=timezone.now() + sync.EVERY - timedelta(hours=1))
    assert "Checking" in client.get("/account/sync").text


def test_new_repos_count_through_their_text_at_once(github, sign_in_as, monkeypatch):
    model = SimpleNamespace(encode=lambda texts: np.ones((len(texts), encoder.DIMENSIONS)))
    monkeypatch.setattr(encoder, "encoder", lambda *_, **__: model)
    sign_in_as(github.person("reader", 3))
    assert Repo.objects.exclude(text=None).count() == 3


def test_an_expiring_token_is_renewed(github, synced):
    github.token_seconds = 1
    somebody = synced(1, private=True)
    somebody.star(github.repo("a/new"))
    github.tokens.clear()
    sync_again()
    assert Star.objects.count() == 2


@pytest.mark.parametrize("private", [False, True])
def test_without_their_token_only_public_stars_arrive(github, synced, client, private):
    somebody = synced(1, private=private)
    somebody.star(github.repo("a/new"))
    github.tokens.clear()
    sync_again()
    assert Star.objects.count() == (1 if private else 2)
    assert ("Sign in again" in client.get("/account/sync").text) == private


def test_a_new_secret_key_only_costs_the_token(synced, settings):
    synced(1)
    settings.SECRET_KEY = "another-key-" * 5
    sync_again()
    account = Account.objects.get()
    assert (account.sealed_tokens, account.stage) == ("", "idle")


def test_private_repos_are_never_stored(github, synced):
    synced([github.repo("reader/secret", private=True), github.repo("a/open")])
    assert [repo.full_name for repo in Repo.objects.all()] == ["a/open"]


def test_a_private_profile_stays_out_of_public_pages_and_training(synced, client):
    synced(3, private=True)
    assert Star.objects.count() == 3
    assert not Starrer.objects.real_corpus().exists()
    assert not Repo.objects.showable().exists()
    client.logout()
    assert client.get("/u/reader").status_code == 404


def test_stars_are_private_until_the_check_has_passed(github, synced, client):
    github.fail(r"per_page=1$", 502)
    synced(3)
    assert not Starrer.objects.public().exists()
    assert "private here until" in client.get("/account/sync").text
    assert Account.objects.get().due_at <= timezone.now() + sync.RETRY
    github.faults.clear()
    sync_again()
    assert Starrer.objects.real_corpus().exists()
    assert Repo.objects.showable().count() == 3


def test_a_failed_check_holds_a_public_persons_sync_up_and_changes_nothing(github, synced, client):
    somebody = synced(3)
    somebody.star(github.repo("a/unchecked"))
    github.fail(r"per_page=1$", 502)
    sync_again()
    assert Starrer.objects.real_corpus().get().stars.count() == 3
    assert "error 502" in client.get("/account/sync").text
    github.faults.clear()
    sync_again()
    assert Starrer.objects.real_corpus().get().stars.count() == 4


@pytest.fixture
def later(monkeypatch):
    def later(**time):
        moment = timezone.now() + timedelta(**time)
        monkeypatch.setattr(timezone, "now", lambda: moment)

    return later


def test_somebody_who_turns_private_loses_their_public_pages_within_a_minute(github, synced, later):
    somebody = synced(3)
    github.calls.clear()
    later(minutes=1)
    assert lookup.find_starrer("reader") == lookup.find_starrer("reader")
    assert len(github.calls) == 1
    somebody.private = True
    later(minutes=1)
    with pytest.raises(lookup.NoStars):
        lookup.find_starrer("reader")
    assert JobRequest.objects.get().line == ["refresh"]


def test_somebody_who_turns_private_leaves_the_corpus_within_an_hour_unseen(synced, later):
    synced(3).private = True
    later(hours=1)
    call_command("sync")
    run_tasks()
    assert (Starrer.objects.real_corpus().count(), Star.objects.count()) == (0, 3)


def test_somebody_who_only_changed_their_login_is_public_again_at_once(github, synced, later):
    github.rename_person(synced(3), "renamed")
    later(hours=1)
    call_command("sync")
    run_tasks()
    assert Starrer.objects.real_corpus().get(login="renamed").stars.count() == 3


def test_each_sync_checks_once_without_their_token(github, synced):
    somebody = synced(150)
    somebody.private = True
    somebody.star(github.repo("a/after"))
    sync_again()
    assert [call.caller for call in github.asked("starred") if call.caller is not somebody] == ["app", "app"]
    assert not Starrer.objects.public().exists()
    assert not Repo.objects.get(full_name="a/after").listed


def test_their_token_serves_their_own_sync_alone(github, synced):
    somebody = synced([github.repo("a/b", language="Zig")])
    somebody.following.append(github.person("friend", 1))
    call_command("crawl")
    assert github.asked("search") and github.asked("friend/starred")
    paths = {call.path for call in github.calls if call.caller is somebody}
    assert paths == {"/user", "/users/reader/starred", "/users/reader/repos"}


@pytest.mark.parametrize("lapsed", [False, True])
def test_what_was_unstarred_in_private_is_gone_before_a_profile_is_published(github, synced, lapsed):
    somebody = synced(150, private=True)
    somebody.unstar(secret := min(somebody.stars, key=somebody.stars.get))
    somebody.private = False
    if lapsed:
        github.tokens.clear()
    github.fail("page=2", 502)
    sync_again()
    assert Star.objects.filter(starrer__private=False).count() == 100
    github.faults.clear()
    sync_again()
    assert Star.objects.filter(starrer__private=False).count() == 149
    assert not Repo.objects.showable().named(secret.full_name).exists()


def test_the_page_is_told_of_each_batch_of_a_first_sync(github, sign_in_as, client):
    sign_in_as(github.person("reader", 250))

    assert "a pick may be one that you have starred" in client.get("/account/sync").text
    assert "HX-Trigger" not in client.get("/account/sync?watching=100")
    assert client.get("/account/sync?watching=0")["HX-Trigger"] == "stars-changed"


def test_reading_all_again_takes_up_a_sync_that_is_held_up(github, synced, client):
    person = synced(250)
    person.unstar(list(person.stars)[-1])
    github.fail("starred", 502)
    sync_again()
    assert Account.objects.get().problem
    github.faults.clear()

    assert "will be read again" in client.post("/account/sync/now", follow=True).text
    run_tasks()

    assert (Star.objects.count(), Account.objects.get().problem) == (249, "")


def test_reading_all_again_says_so_if_a_sync_is_under_way(github, sign_in_as, client):
    sign_in_as(github.person("reader", 250))

    assert "being read just now" in client.post("/account/sync/now", follow=True).text


def test_a_first_public_dossier_says_that_more_stars_are_coming(github, client):
    github.person("reader", 350)

    assert "Stars read so far" in client.get("/u/reader/dossier").text
    run_tasks()
    assert "so far" not in client.get("/u/reader/dossier").text

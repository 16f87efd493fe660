import pytest
from django.contrib.auth import get_user
from django.test import Client

from accounts import deletion
from accounts.models import Account
from accounts.people import starrer_of
from accounts.syncing.sync import UNCHECKED
from tests.fixtures.github import run_tasks
from unstarred_site.http.operator_link import new_link
from unstarred_site.operations import schedule


def restart():
    schedule.begin()
    run_tasks()


@pytest.mark.parametrize(("owner", "proof", "problem"), [("reader", "site-token", UNCHECKED), ("another", "none", "")])
def test_a_new_token_takes_up_a_sync_that_had_spent_the_anonymous_quota(
    github, client, settings, owner, proof, problem
):
    github.person("reader", 450)
    github.person("another", 1)
    client.get(new_link(""))
    client.post("/account/login", {"login": "reader"})
    github.fail("starred", 403, headers={"x-ratelimit-remaining": "0", "retry-after": "3000"}, times=1)
    run_tasks()
    assert Account.objects.get().problem

    settings.GITHUB_TOKEN = github.token_for(github.people[owner])
    restart()

    account = Account.objects.get()
    assert (account.starrer.login, account.starrer.stars.count()) == ("reader", 450)
    assert (account.proof, account.stage, account.problem) == (proof, "idle", problem)


def test_an_operator_who_signed_in_before_there_was_a_token_gets_its_owners_stars(github, client, settings):
    client.get(new_link(""))
    settings.GITHUB_TOKEN = github.token_for(github.person("keeper", 2))

    restart()

    assert starrer_of(get_user(client)).stars.count() == 2


def test_the_operator_gets_stars_back_after_the_tokens_owner_deletes_their_account(
    github, token_owner, sign_in_as, client
):
    token_owner.star(github.repo("a/b"))
    (operator := Client()).get(new_link(""))
    sign_in_as(token_owner)
    deletion.delete_account(get_user(client), keep_out=False)
    assert "were deleted from the site" in operator.get("/account/sync").text

    operator.get(new_link(""))

    assert starrer_of(get_user(operator)).stars.count() == 1

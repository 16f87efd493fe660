"""Gives the operator a shelf of their own where there is no OAuth app."""

from contextlib import suppress

from django.contrib.auth.models import User

from accounts.models import Account
from accounts.people import account_of, link
from accounts.syncing import sync
from accounts.syncing.lookup import find_starrer, parse_login
from catalog.github.client import token_owner
from catalog.github.errors import GitHubError
from catalog.github.starrers import store_person

USERNAME = "operator@localhost"  # No GitHub login has an @.


def use_new_credentials() -> None:
    """A task for when the site starts, perhaps with a token that it lacked before, and so with a new quota."""
    if user := User.objects.filter(username=USERNAME).first():
        link_to_token_owner(user)
    sync.queue(sync.held_up())


def link_to_token_owner(user: User) -> None:
    """Unless they typed somebody else's login. If GitHub doesn't answer, the account page still offers to type one."""
    account = account_of(user)
    if account and account.own_starrer:
        return
    typed = account.starrer if account else None
    with suppress(GitHubError):
        if (owner := token_owner()) and (typed is None or typed.github_id == owner.id):
            sync.begin(link(user, store_person(owner), Account.Proof.SITE_TOKEN))


def link_to_login(user: User, text: str) -> None:
    """Raises a Refusal if there is no such person with public stars."""
    owner = token_owner()
    if owner and owner.login.lower() == parse_login(text).lower():
        sync.begin(link(user, store_person(owner), Account.Proof.SITE_TOKEN))
    else:
        sync.queue(Account.objects.filter(pk=link(user, find_starrer(text), Account.Proof.NONE).pk))

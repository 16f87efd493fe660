"""Gives the operator a shelf of their own where there is no OAuth app."""

from contextlib import suppress

from django.contrib.auth.models import User

from accounts.models import Account
from accounts.people import account_of, link
from accounts.syncing import sync
from accounts.syncing.lookup import find_starrer, parse_login
from catalog.github.client import token_owner
from catalog.github.errors import GitHubError
from catalog.github.records import Person
from catalog.github.starrers import set_private, store_person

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
            _link_owner(user, owner)


def link_to_login(user: User, text: str) -> None:
    """Raises a Refusal if there is no such person with public stars."""
    owner = token_owner() if user.is_superuser else None  # The token proves nothing about a friend.
    if owner and owner.login.lower() == parse_login(text).lower():
        _link_owner(user, owner)
    else:
        sync.queue(Account.objects.filter(pk=link(user, find_starrer(text), Account.Proof.NONE).pk))


def _link_owner(user: User, owner: Person) -> None:
    """Only a call without the token can tell that their stars are public, and that quota may be what held them up.

    So after a hold-up they count as private until it has answered, and the token can read on meanwhile.
    """
    starrer = store_person(owner)
    if sync.held_up().filter(user=user, starrer=starrer, proof=Account.Proof.NONE).update(checked_at=None):
        set_private(starrer, True)
    sync.begin(link(user, starrer, Account.Proof.SITE_TOKEN))

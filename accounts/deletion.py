"""Deleting an account and removing a login, for the account page, the admin and the command line alike."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.db import transaction

from accounts import tokens
from accounts.models import Account
from accounts.people import account_of, unlink
from accounts.syncing.lookup import NotALogin, parse_login
from catalog import jobs
from catalog.github.client import Client
from catalog.github.credentials import oauth_app
from catalog.github.errors import GitHubError
from catalog.github.records import LOGIN
from catalog.github.starrers import remove
from catalog.identity import one_writer
from catalog.models import Removal, Starrer
from catalog.models.github import RemovalQuerySet


def delete_account(user: User, *, keep_out: bool) -> None:
    """Every copy of their stars goes too, unless the login was only typed: those may be somebody else's."""
    if account := account_of(user):
        _revoke(account)
    with transaction.atomic():
        one_writer()  # Their sync may be running.
        user.delete()
        if account and (starrer := account.own_starrer):
            if keep_out and account.proof != Account.Proof.UPLOAD:
                remove(starrer.login)
            Starrer.objects.copies_of(starrer.login).delete()
        elif account and account.starrer:
            unlink(account.starrer)
    jobs.start("refresh", again=True)


def removable_login(text: str) -> str:
    """One GitHub login, or the name of an imported person, in lower case. Anything else would remove nobody."""
    login = parse_login(text)
    is_one_login = LOGIN.fullmatch(login) and len(text.split()) == 1 and "," not in text
    if not (is_one_login or Starrer.objects.copies_of(text.strip().removeprefix("@")).exists()):
        raise NotALogin(f"“{text}” is neither a GitHub login nor an imported person. Give one login at a time.")
    return login.lower()


def remove_login(login: str) -> Removal:
    """Delete every copy of their stars, and keep them out from now on."""
    removal = remove(login)
    jobs.start("refresh", again=True)
    return removal


def removals_of(account: Account | None) -> RemovalQuerySet:
    starrer = account.own_starrer if account else None
    return Removal.objects.covering(starrer.login, starrer.github_id) if starrer else Removal.objects.none()


def _revoke(account: Account) -> None:
    with suppress(GitHubError):  # Our copy of the token is deleted either way.
        if (app := oauth_app()) and (token := tokens.access_token(account)):
            Client(app).revoke(token)

"""Deleting an account, and the removal list as its owner sees it."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.db import transaction

from accounts import tokens
from accounts.models import Account
from accounts.people import account_of, let_go
from catalog.github.client import Client
from catalog.github.credentials import oauth_app
from catalog.github.errors import GitHubError
from catalog.github.starrers import remove
from catalog.github.store import one_writer
from catalog.models import Removal
from catalog.models.github import RemovalQuerySet


def delete_account(user: User, *, keep_out: bool) -> None:
    """Their stars go too, unless the login was only typed: those may be somebody else's."""
    account = account_of(user)
    starrer = account.starrer if account and account.proof != Account.Proof.NONE else None
    if account:
        _revoke(account)
    with transaction.atomic():
        one_writer()  # Their sync may be running.
        let_go(user)
        user.delete()
        if starrer and keep_out:
            remove(starrer.login)
        elif starrer:
            starrer.delete()


def removals_of(account: Account | None) -> RemovalQuerySet:
    if account is None or account.starrer is None or account.proof == Account.Proof.NONE:
        return Removal.objects.none()
    return Removal.objects.covering(account.starrer.login, account.starrer.github_id)


def _revoke(account: Account) -> None:
    with suppress(GitHubError):  # Our copy of the token is deleted either way.
        if (app := oauth_app()) and (token := tokens.access_token(account)):
            Client(app).revoke(token)

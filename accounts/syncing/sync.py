"""Keeps an account's stars fresh. Every step leaves its place in the database, so any worker can take it up."""

import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from accounts import tokens
from accounts.models import Account
from accounts.syncing.gaps import embed, search_for_gaps
from catalog import jobs
from catalog.github.client import Client, public_client, token_owner
from catalog.github.credentials import Credential, site_token
from catalog.github.errors import BadCredentials, GitHubError, NotFound, RateLimited
from catalog.github.leases import lease
from catalog.github.star_lists import read_page
from catalog.github.starrers import set_private, store_person
from catalog.github.store import store_repos
from catalog.models import StarList, Starrer

Stage = Account.Stage
EVERY = timedelta(days=1)
ON_A_VISIT = timedelta(minutes=30)
RETRY = timedelta(minutes=2)  # After a failure, or a worker's silence. Longer than a lease.
RESERVE = 0.15  # Of the site's quota, which a sync spends only when there is no token of the person's own.
TURN_SECONDS = 20  # Then a long list goes to the back of the queue, and others get their turn.
CHECK_EVERY, CHECK_ON_A_VIEW = timedelta(hours=1), timedelta(minutes=1)  # That a public person is still public.
CHECK_RESERVE = 0.5  # Anybody can cause those checks, so they leave half of the quota alone.
UNCHECKED = "GitHub hasn't said whether your stars are public, so they are private here until it does."


def begin(account: Account, *, login_is_fresh: bool = False) -> None:
    """Read the newest stars now, so that there is a shelf at once, and leave the rest to a worker."""
    _note(account, stage=Stage.STARTING, due_at=timezone.now() + RETRY, problem="")
    if _step(account, login_is_fresh=login_is_fresh):
        async_task(work, account.pk)


def queue(accounts: QuerySet[Account]) -> int:
    """Have a worker start or resume each of these syncs."""
    keys = list(accounts.filter(starrer__star_list__isnull=False).values_list("pk", flat=True))
    Account.objects.filter(pk__in=keys, stage=Stage.IDLE).update(stage=Stage.STARTING)
    Account.objects.filter(pk__in=keys).update(due_at=timezone.now() + RETRY)
    for key in keys:
        async_task(work, key)
    return len(keys)


def queue_full(user: User) -> bool:
    """Read the whole list again, unless a sync is under way. One that is held up in a full pass keeps its place."""
    theirs, lists = Account.objects.filter(user=user), StarList.objects.filter(starrer__accounts__user=user)
    if not theirs.filter(Q(stage=Stage.IDLE) | ~Q(problem="")).exists() or not lists.update(full_at=None):
        return False
    lists.filter(newest_at__isnull=False).update(next_page="")
    theirs.update(stage=Stage.STARTING)
    return bool(queue(theirs))


def held_up() -> QuerySet[Account]:
    return Account.objects.filter(user__is_active=True).exclude(problem="").exclude(stage=Stage.IDLE)


def due() -> QuerySet[Account]:
    return Account.objects.filter(due_at__lte=timezone.now(), user__is_active=True)


def freshen(account: Account) -> None:
    """For somebody who is here now: resume a sync that has stalled, or start one if the last is not recent."""
    early = EVERY - ON_A_VISIT if account.stage == Stage.IDLE and not account.problem else timedelta()
    if account.due_at and account.due_at - early <= timezone.now():
        queue(Account.objects.filter(pk=account.pk))
        account.refresh_from_db(fields=["stage"])


def queue_checks() -> None:
    for key in _unchecked(CHECK_EVERY).order_by("checked_at").values_list("starrer", flat=True):
        async_task(hide_if_private, key, CHECK_EVERY)


def hide_if_private(starrer_id: int, unless_checked_within: timedelta = CHECK_ON_A_VIEW) -> bool:
    """Between syncs, notice that a public person has turned private, and say whether they have."""
    if not _unchecked(unless_checked_within).filter(starrer=starrer_id).update(checked_at=timezone.now()):
        return False
    with suppress(GitHubError, Starrer.DoesNotExist):
        if not _is_public(starrer := Starrer.objects.get(pk=starrer_id), CHECK_RESERVE):
            _hide(starrer)
            queue(starrer.accounts.filter(user__is_active=True))  # They may only have changed their login.
            return True
    return False


def work(account_id: int) -> None:
    deadline = time.monotonic() + TURN_SECONDS
    while account := Account.objects.filter(pk=account_id).exclude(stage=Stage.IDLE).first():
        if not _step(account):
            return
        if time.monotonic() > deadline:
            async_task(work, account_id)
            return


def _step(account: Account, *, login_is_fresh: bool = False) -> bool:
    """Do the next thing, and say whether to carry on."""
    with lease(StarList.objects.filter(starrer=account.starrer_id).select_related("starrer")) as star_list:
        if star_list is None:
            return False
        try:
            _advance(account, star_list, login_is_fresh)
        except RateLimited as error:
            _note(account, problem=str(error), due_at=error.until)
        except NotFound:
            _hide(star_list.starrer)
            _note(account, problem="GitHub no longer has this account.", stage=Stage.IDLE, due_at=None)
        except GitHubError as error:
            _note(account, problem=str(error), due_at=timezone.now() + RETRY)
        else:
            return True
    return False


def _advance(account: Account, star_list: StarList, login_is_fresh: bool) -> None:
    starrer = star_list.starrer
    own = _own_client(account, starrer)
    client = own or public_client(starrer.github_id, RESERVE)
    starting = account.stage == Stage.STARTING
    try:
        if starting and own:
            if not login_is_fresh:
                starrer.login = store_person(own.me()).login
            _check(account, star_list)
        elif starting and starrer.private:
            star_list.full_at, star_list.next_page = None, ""  # If this page is public, all their stars are read anew.
        if starting or star_list.next_page:
            embed(read_page(star_list, client, as_owner=bool(own)), starrer.private)
            _note(account, stage=Stage.READING, due_at=timezone.now() + RETRY, problem="")
            if starting:
                async_task(search_for_gaps, starrer.pk)
            return
        own_repos = store_repos(client.own_repos(starrer.login), public=not starrer.private)
        embed(list(own_repos.values()), starrer.private)
    except BadCredentials:
        if not (own and account.sealed_tokens):
            raise
        tokens.forget(account)  # They revoked it. The next step reads what is public.
        return
    wait, problem = (RETRY, UNCHECKED) if own and starrer.private and not account.checked_at else (EVERY, "")
    _note(account, stage=Stage.IDLE, synced_at=timezone.now(), due_at=timezone.now() + wait, problem=problem)


def _check(account: Account, star_list: StarList) -> None:
    """A failed check changes nobody's privacy. A public person's sync waits for it, lest it publish private stars."""
    starrer = star_list.starrer
    try:
        public = _is_public(starrer)
    except GitHubError:
        if starrer.private:
            return
        raise
    _note(account, checked_at=timezone.now())
    if public:
        set_private(starrer, False)
        star_list.refresh_from_db(fields=["full_at", "next_page", "whole"])
    else:
        _hide(starrer)


def _hide(starrer: Starrer) -> None:
    if not starrer.private:
        set_private(starrer, True)
        jobs.start("refresh", again=True)


def _unchecked(within: timedelta) -> QuerySet[Account]:
    stale = Q(checked_at=None) | Q(checked_at__lte=timezone.now() - within)
    return Account.objects.filter(stale, starrer__private=False, starrer__github_id__isnull=False)


def _own_client(account: Account, starrer: Starrer) -> Client | None:
    """With the person's own token, which is used for nothing else."""
    if account.proof == Account.Proof.SITE_TOKEN:
        owner, credential = token_owner(), site_token()
        return Client(credential) if credential and owner and owner.id == starrer.github_id else None
    if token := tokens.access_token(account):
        return Client(Credential(f"visitor {account.pk}", token))
    tokens.forget(account)
    return None


def _is_public(starrer: Starrer, reserve: float = 0) -> bool:
    with suppress(NotFound):
        return public_client(starrer.github_id, reserve).sees_stars(starrer.login)
    return False


def _note(account: Account, **fields: Any) -> None:
    """An update, not a save, so that an account that was deleted meanwhile stays deleted."""
    Account.objects.filter(pk=account.pk).update(**fields)
    vars(account).update(fields)

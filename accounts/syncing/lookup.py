"""Anybody's public stars, by login, without signing in. A look-up enrols nobody in training or the crawl."""

import re
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.cache import cache
from django.utils import timezone
from django_q.tasks import async_task

from accounts import limits
from accounts.syncing.gaps import embed, search_for_gaps
from accounts.syncing.sync import TURN_SECONDS, hide_if_private
from catalog.errors import Refusal
from catalog.github.client import public_client, site_client
from catalog.github.credentials import ANONYMOUS, site_credential
from catalog.github.errors import GitHubError, NotFound, RateLimited, Unavailable
from catalog.github.leases import lease
from catalog.github.records import LOGIN
from catalog.github.star_lists import keep, read_page
from catalog.github.starrers import store_person
from catalog.models import Removal, StarList, Starrer
from catalog.strings import clean

FRESH = timedelta(hours=1)
PAGES_AT_ONCE, SECONDS_AT_ONCE = 3, 1.0  # While the visitor waits.
PATIENCE_SECONDS = 4
PER_HOUR = 30  # Look-ups that reach GitHub, from one address.
RESUMED_AT_ONCE = 20
MAX_LENGTH = 300
NO_STARS = "has no public stars: the list is empty, or the profile is private."


class LookupFailed(Refusal):
    status = 404


class NotALogin(LookupFailed):
    status = 400


class Unknown(LookupFailed):
    pass


class NotAPerson(LookupFailed):
    pass


class NoStars(LookupFailed):
    pass


class Removed(LookupFailed):
    status = 410

    def __init__(self, login: str) -> None:
        super().__init__(f"{login} has asked to be left out of this site.")


class TooMany(LookupFailed):
    status = 429


class QuotaSpent(LookupFailed):
    status = 503


class Outage(LookupFailed):
    status = 502


def find_starrer(text: str, client_ip: str | None = None) -> Starrer:
    """Take `name`, `@name` or a profile's address. Raise LookupFailed rather than return somebody private."""
    login = parse_login(text)
    if (removal := Removal.objects.covering(login).first()) and not _has_new_holder(removal, client_ip):
        raise Removed(login)
    # The names of imported and sample people are never sent to GitHub.
    starrer = next(iter(Starrer.objects.select_related("star_list").by_login(login).values()), None)
    if starrer is None or _is_stale(starrer):
        try:
            starrer = _look_up(login, client_ip)
        except (TooMany, QuotaSpent, Outage):
            if starrer is None or starrer.private or not starrer.stars.exists():
                raise
    if starrer.private or (starrer.claimed and hide_if_private(starrer.pk)):
        raise NoStars(f"{starrer.login} {NO_STARS}")
    return starrer


def parse_login(text: str) -> str:
    hosts = rf"(?:(?:https?://)?(?:www\.)?github\.com|{re.escape(settings.GITHUB_URL)})"
    profile = re.match(rf"{hosts}/([^/?#]+)", text.strip(), re.IGNORECASE)
    login = profile[1] if profile else text.strip().removeprefix("@")
    if not login or len(text) > MAX_LENGTH or clean(login) != login:
        raise _not_a_login()
    return login


def read_rest(starrer_id: int, seconds: float = TURN_SECONDS) -> None:
    """A task. Without a token the whole site has 60 requests an hour, so most are kept for first pages."""
    reserve = 0.7 if site_credential() == ANONYMOUS else 0.1
    deadline = time.monotonic() + seconds
    with suppress(GitHubError):
        while _read(starrer_id, reserve, resuming=True):
            if time.monotonic() > deadline:
                async_task(read_rest, starrer_id)
                return


def resume() -> int:
    """Have the workers go on with the lists that a limit, an outage or a crash left unfinished."""
    unfinished = StarList.objects.filter(maintainer=StarList.Maintainer.LOOKUP).exclude(next_page="")
    keys = list(unfinished.order_by("-read_at").values_list("pk", flat=True)[:RESUMED_AT_ONCE])
    for key in keys:
        async_task(read_rest, key)
    return len(keys)


def _has_new_holder(removal: Removal, client_ip: str | None) -> bool:
    """Whether the login has passed to somebody else, which only the id of the person who left can show."""
    if removal.github_id is None:
        return False
    known = Starrer.objects.named(removal.login).exclude(github_id=None).values_list("github_id", flat=True).first()
    holder = known or cache.get(key := f"holder:{removal.login}")
    if holder is None and limits.allow("lookups", client_ip, PER_HOUR):
        holder = removal.github_id
        with suppress(GitHubError):
            holder = site_client().person(removal.login).id
        cache.set(key, holder, FRESH.total_seconds())
    return holder not in (None, removal.github_id)


def _is_synced(starrer: Starrer) -> bool:
    if starrer.source != Starrer.Source.GITHUB:
        return False
    return hasattr(starrer, "star_list") and starrer.star_list.maintainer == StarList.Maintainer.ACCOUNT


def _is_stale(starrer: Starrer) -> bool:
    if starrer.source != Starrer.Source.GITHUB:
        return False
    if _is_synced(starrer):
        return (
            starrer.private
        )  # Looked up like a stranger, so that no failure or limit shows that they have an account.
    star_list = getattr(starrer, "star_list", None)
    return not (star_list and star_list.read_at and star_list.read_at + FRESH > timezone.now())


def _look_up(login: str, client_ip: str | None) -> Starrer:
    if not LOGIN.fullmatch(login):
        raise _not_a_login()
    key = f"lookup:{login.lower()}"
    if refusal := cache.get(key):
        raise refusal
    if not limits.allow("lookups", client_ip, PER_HOUR):
        raise TooMany(f"You have looked up {PER_HOUR} people this hour. Try again in the next one.")
    try:
        return _fetch(login)
    except (Unknown, NotAPerson, NoStars) as refusal:
        cache.set(key, refusal, FRESH.total_seconds())
        raise


def _fetch(login: str) -> Starrer:
    try:
        person = site_client().person(login)
        if person.kind != "User":
            raise NotAPerson(f"{person.login} is an organisation or a bot, and has no stars. Try a person's login.")
        if Removal.objects.covering(person.login, person.id).exists():
            raise Removed(person.login)
        starrer = store_person(person)
        if starrer.private and _is_synced(starrer):
            raise NoStars(f"{starrer.login} {NO_STARS}")
        keep(starrer, StarList.Maintainer.LOOKUP)
        _read_newest(starrer.pk)
    except NotFound:
        raise Unknown(f"GitHub has nobody called {login}. Check the spelling.") from None
    except RateLimited as error:
        raise QuotaSpent(f"{error} Try again then, or pick a few repos that you like instead.") from None
    except GitHubError as error:
        raise Outage(f"{error} Try again in a few minutes.") from None
    async_task(read_rest, starrer.pk)
    async_task(search_for_gaps, starrer.pk)
    return Starrer.objects.get(pk=starrer.pk)


def _read_newest(starrer_id: int) -> None:
    deadline = time.monotonic() + SECONDS_AT_ONCE
    _read(starrer_id, resuming=False)
    with suppress(GitHubError):  # One page makes a shelf.
        for _ in range(PAGES_AT_ONCE - 1):
            if time.monotonic() > deadline or not _read(starrer_id, resuming=True):
                break
    while StarList.objects.filter(pk=starrer_id, read_at=None).exists():  # Somebody else is reading it just now.
        if time.monotonic() > deadline + PATIENCE_SECONDS:
            raise Unavailable("GitHub is slow to answer.")
        time.sleep(0.1)


def _read(starrer_id: int, reserve: float = 0, *, resuming: bool) -> bool:
    """Read one page, and say whether there are more."""
    lists = StarList.objects.filter(starrer=starrer_id).exclude(maintainer=StarList.Maintainer.ACCOUNT)
    with lease((lists.exclude(next_page="") if resuming else lists).select_related("starrer")) as star_list:
        if star_list is None:
            return False
        if star_list.next_page and not resuming:
            star_list.next_page = star_list.etag = ""  # The newest stars matter more than an unfinished pass.
        embed(read_page(star_list, public_client(star_list.starrer.github_id, reserve), to_the_end=True))
        return bool(star_list.next_page)


def _not_a_login() -> NotALogin:
    return NotALogin("That isn't a GitHub login. Try a name such as octocat, or the address of a profile.")

"""The repos that a visitor names. One that is not known here is fetched from GitHub on the spot."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.core.cache import cache

from accounts import limits
from accounts.people import is_private
from accounts.syncing.gaps import embed
from catalog.details.asking import AT_ONCE, Answers, ask_alone, ask_together
from catalog.details.store import store_named
from catalog.github.client import Client, site_client
from catalog.github.errors import BadCredentials, Forbidden, RateLimited, Unavailable
from catalog.github.records import FULL_NAME
from catalog.models import BlockedOwner, Repo

PER_HOUR = 30  # Pages that reach GitHub, from one address.
ALONE = 3  # Of the names that a batch leaves open.
RESERVE = 0.5  # Of the quota that look-ups need too.
TIMEOUT_SECONDS = 4
ABSENT_SECONDS, OUTAGE_SECONDS = 3600, 60
OUTAGE = "named-repos:outage"


def find_repos(names: Iterable[str], request: Any) -> dict[str, Repo]:
    """Showable repos by these names in lower case, which may be former ones. `request` is Django's or the API's."""
    names = list(names)
    repos = Repo.objects.showable().select_related("fingerprint")
    found = repos.by_name(names)
    missing = {name.lower(): name for name in names if FULL_NAME.fullmatch(name) and name.lower() not in found}
    if missing and _fetch(missing, request):
        found |= repos.by_name(missing)
    return found


def _fetch(missing: dict[str, str], request: Any) -> bool:
    """A new repo is there for everybody to see, so none is fetched for a private person."""
    if is_private(request.user) or cache.get(OUTAGE):
        return False
    withdrawn = Repo.objects.filter(listed=True).by_name(missing)
    blocked = set(BlockedOwner.objects.values_list("name", flat=True))
    wanted = [key for key in missing if key not in withdrawn and key.partition("/")[0] not in blocked][:AT_ONCE]
    absent = cache.get_many([_absent(key) for key in wanted])
    names = [missing[key] for key in wanted if _absent(key) not in absent]
    if not names or not limits.allow("repos", request.META.get("REMOTE_ADDR"), PER_HOUR):
        return False
    answers = _ask(replace(site_client(), timeout=TIMEOUT_SECONDS), names)
    cache.set_many({_absent(name): True for name, details in answers.items() if not details}, ABSENT_SECONDS)
    embed(keys := store_named({name: details for name, details in answers.items() if details}))
    return bool(keys)


def _ask(client: Client, names: list[str]) -> Answers:
    answers: Answers = {}
    try:
        with suppress(RateLimited):  # The two ways have a quota each.
            answers |= ask_together(client, names)
        for name in [name for name in names if name not in answers][:ALONE]:
            with suppress(Forbidden, RateLimited):
                answers[name] = ask_alone(replace(client, reserve=RESERVE), name)
    except (BadCredentials, Unavailable):
        cache.set(OUTAGE, True, OUTAGE_SECONDS)
    return answers


def _absent(name: str) -> str:
    return f"no-repo:{limits.pseudonym(name.lower())}"

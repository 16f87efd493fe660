"""GitHub's two kinds of rate limit, kept in PostgreSQL so that every process obeys the same one."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from catalog.github.errors import RateLimited
from catalog.models import Quota

PACE = timedelta(milliseconds=100)  # 600 a minute, of the 900 that the secondary limit allows.
FIRST_PAUSE = timedelta(minutes=1)
LONGEST_PAUSE = timedelta(hours=1)


def check(credential: str, resource: str, reserve: float) -> Quota:
    """Raise RateLimited unless a request may be made that leaves the share `reserve` of the allowance."""
    quota = Quota.objects.get_or_create(credential=credential, resource=resource)[0]
    spent = quota.remaining is not None and quota.remaining <= reserve * (quota.limit or 0)
    until = max(quota.paused_until, quota.resets_at) if spent else quota.paused_until
    if until > timezone.now():
        raise RateLimited(until)
    return quota


def wait_for_turn(quota: Quota) -> None:
    """Space out background requests, however many workers make them."""
    with transaction.atomic():
        row = Quota.objects.filter(pk=quota.pk)
        now = timezone.now()
        turn = max(row.select_for_update().get().turn_at + PACE, now)
        row.update(turn_at=turn)
    time.sleep((turn - now).total_seconds())


def record(quota: Quota, headers: Mapping[str, str]) -> None:
    """Note an answer that was not a refusal."""
    Quota.objects.filter(pk=quota.pk).update(strikes=0, **_allowance(headers))


def pause(quota: Quota, headers: Mapping[str, str]) -> RateLimited:
    """Note a refusal, and hold back further requests for as long as GitHub's documentation asks."""
    allowance, now = _allowance(headers), timezone.now()
    paused = Quota.objects.filter(credential=quota.credential)  # A secondary limit covers every resource.
    if headers.get("retry-after", "").isdecimal():
        until = now + timedelta(seconds=int(headers["retry-after"]))
    elif allowance.get("remaining") == 0 and allowance["resets_at"] > now:
        until, paused = allowance["resets_at"], paused.filter(pk=quota.pk)
    else:
        until = now + FIRST_PAUSE * 2 ** min(quota.strikes, 6)
    until = min(until, now + LONGEST_PAUSE)
    Quota.objects.filter(pk=quota.pk).update(strikes=F("strikes") + 1, **allowance)
    paused.update(paused_until=until)
    return RateLimited(until)


def _allowance(headers: Mapping[str, str]) -> dict:
    values = [headers.get(f"x-ratelimit-{name}", "") for name in ("limit", "remaining", "reset")]
    if not all(value.isdecimal() for value in values):
        return {}
    limit, remaining, reset = map(int, values)
    return {"limit": limit, "remaining": remaining, "resets_at": datetime.fromtimestamp(reset, UTC)}

"""A limit on calls that all processes share. DRF's own takes six queries on our cache, and loses simultaneous calls."""

from typing import Any

from django.conf import settings
from django.db import connection
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from accounts.limits import pseudonym

# A crash may lose the last counts, and in return no call waits for the disk.
COUNT = """
    INSERT INTO api_usage AS seen (caller, minute, calls) VALUES (%s, %s, 1)
    ON CONFLICT (caller) DO UPDATE SET
        calls = CASE WHEN excluded.minute > seen.minute THEN 1 ELSE seen.calls + 1 END,
        minute = greatest(seen.minute, excluded.minute)
    RETURNING calls, set_config('synchronous_commit', 'off', true)
"""


class CallsAMinute(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if not settings.API_CALLS_A_MINUTE:
            return True
        caller = f"account {request.user.pk}" if request.user.pk else request.META.get("REMOTE_ADDR", "")
        with connection.cursor() as cursor:
            cursor.execute(COUNT, [pseudonym(caller), timezone.now().replace(second=0, microsecond=0)])
            return cursor.fetchone()[0] <= settings.API_CALLS_A_MINUTE

    def wait(self) -> int:
        return 60 - timezone.now().second

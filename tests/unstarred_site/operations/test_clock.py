import threading
import uuid
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.utils import timezone
from django_q.models import OrmQ, Schedule

from accounts.models import Account
from catalog.models import Quota
from unstarred_site.operations import schedule
from unstarred_site.services import workers


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("days", [0, 1, 365])
def test_nothing_goes_on_waiting_for_a_clock_that_was_ahead(monkeypatch, days):
    then = timezone.now() + timedelta(days)
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: then)
        schedule.begin()
    cache.set("workers:slow", True, days * 24 * 3600 + 30)
    Account.objects.create(user=User.objects.create(), due_at=then + timedelta(1))
    Quota.objects.create(turn_at=then + timedelta(minutes=1))

    workers.Watchdog(threading.Event(), threading.Event(), uuid.uuid4(), start=False).status()
    times = [
        Account.objects.get().due_at,
        Quota.objects.get().turn_at,
        *Schedule.objects.values_list("next_run", flat=True),
    ]
    assert {time <= timezone.now() for time in times} == {days > 0}
    assert OrmQ.objects.latest("lock").lock <= timezone.now()
    assert workers.alive()["slow"] == (days == 0)

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from unstarred_site.api.models import Usage
from unstarred_site.api.tidy import tidy

CALL = "/api/v1/repos/no/such/similar"


@pytest.fixture
def clock(settings, monkeypatch):
    settings.API_CALLS_A_MINUTE = 3
    times = [datetime(2026, 1, 1, 12, 0, 45, tzinfo=UTC)]
    monkeypatch.setattr(timezone, "now", lambda: times[-1])
    return lambda **span: times.append(times[-1] + timedelta(**span))


def refused(client, times=1, **meta):
    return [client.get(CALL, **meta).status_code == 429 for _ in range(times)]


def test_each_address_and_each_person_has_a_limit_a_minute(client, clock, admin_user, api_of):
    assert refused(client, 4) == [False, False, False, True]
    assert client.get(CALL)["Retry-After"] == "15"
    assert refused(client, headers={"X-Forwarded-For": "127.0.0.3"}) == [True]
    assert refused(client, REMOTE_ADDR="127.0.0.2") == [False]
    assert refused(api_of(admin_user), 2) + refused(api_of(admin_user), 2) == [False, False, False, True]
    clock(seconds=15)
    assert refused(client, 4) == [False, False, False, True]


def test_simultaneous_calls_on_other_connections_all_count(clock, transactional_db):
    def call(_):
        try:
            return refused(Client(), 5)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sum(map(sum, pool.map(call, range(4)))) == 17


def test_counts_hold_no_address_and_are_tidied_away(client, clock, db):
    client.get(CALL)
    tidy()
    assert "127.0" not in Usage.objects.get().caller
    clock(minutes=3)
    tidy()
    assert not Usage.objects.exists()


def test_zero_turns_the_limit_off(client, settings, db):
    settings.API_CALLS_A_MINUTE = 0
    assert refused(client) == [False]

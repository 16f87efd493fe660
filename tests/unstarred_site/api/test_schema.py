"""The API against its own description. For a long run over HTTP, see docs/api.md."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import schemathesis
from django.core import signals
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, seed, settings, strategies
from schemathesis.checks import CHECKS, load_all_checks

from unstarred_site.api import reference, tokens

EXISTING = {"login": "test-reader", "owner": "django", "name": "django"}
QUICK = settings(
    max_examples=8, deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)
CHECKED = ["not_a_server_error", "status_code_conformance", "content_type_conformance", "response_schema_conformance"]


@pytest.fixture
def schema(db):
    signals.request_started.disconnect(close_old_connections)  # As Django's test client does.
    signals.request_finished.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/schema", get_wsgi_application())
    signals.request_started.connect(close_old_connections)
    signals.request_finished.connect(close_old_connections)


def test_the_description_is_valid_openapi(tmp_path, client):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yml")
    assert "/api/v1/shelf/{login}" in client.get("/api/v1/schema/").json()["paths"]


def test_simultaneous_first_readers_get_the_same_description():
    reference._generated.cache_clear()
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: reference.description(), range(4))
    assert others == [first] * 3


def test_generated_calls_are_answered_as_described(schema, somebody, github):
    load_all_checks()
    headers, answered = {"Authorization": f"Bearer {tokens.issue(somebody, 'test')}"}, set()
    operations = [each.ok() for each in schema.get_all_operations()]

    @seed(0)
    @settings(QUICK)
    @given(data=strategies.data())
    def call(operation, data):
        case = data.draw(operation.as_strategy())
        for existing in ({}, EXISTING):  # Made-up names alone would get no further than 404.
            case.path_parameters = {key: existing.get(key, each) for key, each in case.path_parameters.items()}
            if existing and isinstance(case.body, dict):
                case.body["repos"][0] = "django/django"
            if existing and operation.path.endswith("/compare"):
                case.query = {"repos": "django/django, flask"}
            if case.call_and_validate(headers=headers, checks=CHECKS.get_by_names(CHECKED)).status_code < 300:
                answered.add(operation.label)

    for operation in operations:
        call(operation)
    assert answered >= {operation.label for operation in operations}

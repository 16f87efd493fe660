import pytest
from django.test import Client

from unstarred_site.api import tokens


@pytest.fixture
def api_of():
    """A program with a token of this person's, and no cookies."""

    def client(user):
        return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {tokens.issue(user, 'test')}"})

    return client


@pytest.fixture
def names():
    def of(response):
        assert response.status_code == 200, response.text
        return [result["full_name"] for result in response.json()["results"]]

    return of

from catalog.models import Repo
from recommender.feedback import actions
from tests.recommender.views.test_budgets import overspent

ANONYMOUS = {
    "/api/v1/shelf/test-reader?limit=100": 12,
    "/api/v1/shelf?repo=django/django&limit=100": 10,
    "/api/v1/repos/django/django/similar?limit=100": 8,
    "/api/v1/repos/django/django": 3,
    "/api/v1/repos/django/django/alternatives?limit=100": 50,
    "/api/v1/search?q=terminal&limit=100": 15,
    "/api/v1/dossier/test-reader": 12,
    "/api/v1/schema": 0,
}
WITH_A_TOKEN = {
    "/api/v1/me/shelf?limit=100": 17,
    "/api/v1/me/dossier": 18,
    "/api/v1/me/feedback?limit=100": 3,
    "/api/v1/me/mutes": 3,
    "/api/v1/search?q=terminal&limit=100": 22,
}


def test_calls_keep_to_their_query_budgets_however_much_they_return(client, somebody, api_of):
    for repo in Repo.objects.order_by("-pk")[:30]:
        actions.give(somebody, repo, "saved")
        actions.mute(somebody, "owner", repo.owner)

    assert overspent(client, ANONYMOUS) == {}
    assert overspent(api_of(somebody), WITH_A_TOKEN) == {}
    assert overspent(somebody.client, {"/account/tokens": 7, "/api/v1/docs": 6}) == {}

"""Each page has a fixed number of queries, however much is on it."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import Repo
from recommender.feedback import actions, feeds, reports

ANONYMOUS = {
    "/": 11,
    "/?into=rust&repo=django/django": 17,
    "/u/sample-001": 20,
    "/r/django/django": 13,
    "/about": 5,
    "/suggest?q=rea": 4,
    "/sign-in": 4,
}
SIGNED_IN = {
    "/": 34,
    "/?language=Go&active=year&view=gems": 30,
    "/r/django/django": 25,
    "/saved": 14,
    "/saved/dismissed": 10,
    "/saved.csv": 3,
    "/search?q=terminal": 28,
    "/librarian": 8,
    "/dossier": 37,
    "/account/tokens": 8,
    "/account": 12,
}
ADMIN = {"catalog/repo": 4, "catalog/starrer": 4, "recommender/report": 5, "recommender/modelversion": 4}


def overspent(client, budgets):
    spent = {}
    for path in budgets:
        client.get(path)  # Fills the caches.
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code < 400
        spent[path] = sum("SAVEPOINT" not in query["sql"] for query in queries)
    return {path: count for path, count in spent.items() if count > budgets[path]}


def test_pages_keep_to_their_query_budgets(client, admin_client, somebody):
    for place, repo in enumerate(Repo.objects.order_by("-pk")[:40]):
        actions.give(somebody, repo, "saved" if place % 2 else "dismissed")
        actions.mute(somebody, "owner", repo.owner)
        if place % 2:
            reports.report(somebody, repo, "spam")

    assert overspent(client, ANONYMOUS | {f"/feed/{feeds.issue(somebody).token}.atom": 11}) == {}
    assert overspent(somebody.client, SIGNED_IN) == {}
    assert overspent(admin_client, {f"/admin/{name}/": budget for name, budget in ADMIN.items()}) == {}

"""Each page has a fixed number of queries, however much is on it."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import Repo
from recommender import feedback, feeds, reports

ANONYMOUS = {
    "/": 99,
    "/?into=rust&repo=django/django": 99,
    "/u/sample-001": 99,
    "/r/django/django": 99,
    "/about": 99,
    "/suggest?q=rea": 99,
}
SIGNED_IN = {
    "/": 99,
    "/?language=Go&active=year&view=gems": 99,
    "/r/django/django": 99,
    "/saved": 99,
    "/saved/dismissed": 99,
    "/saved.csv": 99,
}
ADMIN = {"catalog/repo": 99, "catalog/starrer": 99, "recommender/report": 99, "recommender/modelversion": 99}


def overspent(client, budgets):
    spent = {}
    for path in budgets:
        client.get(path)  # Fills the caches.
        with CaptureQueriesContext(connection) as queries:
            assert client.get(path).status_code < 400
        spent[path] = sum("SAVEPOINT" not in query["sql"] for query in queries)
    return {path: count for path, count in spent.items() if count > budgets[path]}


def test_pages_keep_to_their_query_budgets(client, admin_client, reader):
    for place, repo in enumerate(Repo.objects.order_by("-pk")[:40]):
        feedback.give(reader, repo, "saved" if place % 2 else "dismissed")
        feedback.mute(reader, "owner", repo.owner)
        if place % 2:
            reports.report(reader, repo, "spam")

    assert overspent(client, ANONYMOUS | {f"/feed/{feeds.issue(reader).token}.atom": 99}) == {}
    assert overspent(reader.client, SIGNED_IN) == {}
    assert overspent(admin_client, {f"/admin/{name}/": budget for name, budget in ADMIN.items()}) == {}

from catalog.models import Fingerprint, Repo
from tests.fixtures.people import cards

SIMILAR = "/api/v1/repos/django/django/similar"


def test_similar_repos_are_those_of_the_repos_page(client, served, names):
    together, alike = (names(client.get(SIMILAR, {"limit": 6, "by": by})) for by in ("stars", "purpose"))
    blend = names(client.get("/api/v1/repos/Django/Django/similar/?limit=100"))

    assert together + alike == cards(client.get("/r/django/django"))
    assert len(set(blend)) == 100
    assert "django/django" not in blend

    repo = Repo.objects.get(full_name=blend[0])
    Fingerprint.objects.create(repo=repo, category="cli", pitch="<b>Text</b>", readme_at="2026-01-01T00:00Z")
    first, second = client.get(SIMILAR, {"limit": 2}).json()["results"]
    assert (first["fingerprint"]["pitch"], second["fingerprint"]) == ("<b>Text</b>", None)

    Repo.objects.named("django/django").update(blocked=True)
    assert client.get(SIMILAR).status_code == 404


def test_search_runs_the_pages_query_and_says_what_it_was(client, served, names):
    asked = {"q": "web framework in Python"}
    response = client.get("/api/v1/search", asked)

    assert response.json()["query"] == {"text": "web framework", "language": "Python"}
    assert [] != names(response) == cards(client.get("/search", asked))
    assert names(client.get("/api/v1/search/", response.json()["query"] | {"limit": 3})) == names(response)[:3]

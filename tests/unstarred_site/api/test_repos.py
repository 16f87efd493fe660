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


def test_one_repo_comes_with_its_health_and_its_successor_leads_its_alternatives(client, served, names):
    Repo.objects.named("django/django").update(description="Moved to junegunn/fzf", license="BSD-3-Clause")
    repo = client.get("/api/v1/repos/Django/django").json()

    assert (repo["license"], repo["state"], repo["successor"]) == ("BSD-3-Clause", "retired", "junegunn/fzf")
    assert names(client.get("/api/v1/repos/django/django/alternatives", {"limit": 1})) == ["junegunn/fzf"]
    assert 'Its successor is <a href="/r/junegunn/fzf">' in client.get("/r/django/django").text
    assert client.get("/api/v1/repos/no/such").status_code == 404

import csv
from io import StringIO

from django.core.management import call_command

from catalog.models import Repo
from recommender.models import Impression
from tests.fixtures.people import cards

SHELF, PAGE = "/api/v1/shelf/test-reader", "/u/test-reader"


def test_the_api_the_page_and_the_command_agree(client, somebody, names):
    call_command("recommend", user="test-reader", top=100, stdout=(output := StringIO()), stderr=StringIO())
    rows = list(csv.DictReader(output.getvalue().splitlines()))
    response = client.get(f"{SHELF}?limit=100")

    assert len(rows) == 100
    assert names(response) == [row["repo"] for row in rows]
    assert [(round(pick["probability"], 6), pick["reasons"][0]["text"]) for pick in response.json()["results"]] == [
        (float(row["probability"]), row["reason"]) for row in rows
    ]
    assert names(response)[:24] == cards(client.get(PAGE)) == names(client.get(SHELF)) == names(client.get(f"{SHELF}/"))


def test_views_filters_and_pages_are_those_of_the_site(client, somebody, names):
    interest = client.get("/api/v1/dossier/test-reader").json()["facts"]["interests"][0]["slug"]
    plain = names(client.get(SHELF))
    for query in ({"view": "gems"}, {"adventure": 100}, {"language": "go"}, {"page": 2}, {"interest": interest}):
        assert [] != names(client.get(SHELF, query)) == cards(client.get(PAGE, query)) != plain, query


def test_following_next_gives_the_whole_shelf_once(client, somebody, names):
    seen, url = [], f"{SHELF}?limit=7&language=Go"
    while url:
        seen += names(response := client.get(url))
        url = response.json()["next"]
    assert 14 < len(seen) == len(set(seen))
    assert seen == names(client.get(f"{SHELF}?limit=500&language=Go"))


def test_ones_own_shelf_is_that_of_the_home_page_but_is_not_logged(somebody, api_of, names):
    api = api_of(somebody)
    api.put("/api/v1/me/feedback/liked/kubernetes/kubernetes")
    picks = names(api.get("/api/v1/me/shelf"))

    assert not Impression.objects.exists()
    assert picks == cards(somebody.client.get("/")) != names(api.get(SHELF))


def test_a_list_of_repos_makes_a_shelf_without_them(client, served, names):
    given = ["django/django", "Pallets/Flask", "no/such"]
    posted = client.post("/api/v1/shelf", {"repos": given}, content_type="application/json")

    assert names(posted) == names(client.get("/api/v1/shelf", {"repo": given}))
    assert names(posted) == cards(client.get("/", {"repo": given}))
    assert not {"django/django", "pallets/flask"} & set(names(posted))
    assert [posted.json()[key] for key in ("unknown", "stars_used", "sample")] == [["no/such"], 2, True]

    many = list(Repo.objects.order_by("pk").values_list("full_name", flat=True)[:300])
    assert not set(many) & set(names(client.post("/api/v1/shelf", {"repos": many}, content_type="application/json")))


def test_the_next_page_of_a_posted_list_is_never_a_strangers_shelf(client, served, names):
    def post(address, repos):
        return client.post(address, {"repos": repos}, content_type="application/json")

    many = list(Repo.objects.order_by("pk").values_list("full_name", flat=True)[:40])
    short, long = (post("/api/v1/shelf", repos).json()["next"] for repos in (many[:3], many))

    assert names(client.get(short)) == names(post(short, many[:3])) == names(post("/api/v1/shelf?page=2", many[:3]))
    assert "Post the same list" in client.get(long).json()["detail"]
    assert names(post(long, many)) == names(post("/api/v1/shelf?page=2", many))


def test_bad_input_gets_a_sentence_that_names_the_cause(client, somebody):
    gets = {
        f"{SHELF}?limit=0": (400, "limit: "),
        f"{SHELF}?limit=501": (400, "500"),
        f"{SHELF}?view=best": (400, "view: "),
        f"{SHELF}?topic=%00": (400, "topic: "),
        f"{SHELF}?interest=knitting": (404, "It has: "),
        "/api/v1/shelf/not a login": (400, "isn't a GitHub login"),
        "/api/v1/shelf?repo=no/such": (404, "no/such"),
        "/api/v1/repos/no/such/similar": (404, "no/such"),
        "/api/v1/search": (400, "?q="),
        "/api/v1/search?q=vim&min_stars=9&max_stars=1": (400, "fewest stars"),
        "/api/v1/me/shelf": (401, "Bearer"),
        "/api/v1/nothing": (404, "nothing here"),
    }
    posts = {
        "{": "JSON parse error",
        "[]": "Expected a dictionary",
        '{"repos": []}': "repos: ",
        '{"repos": ["a/b", "\\ud800"]}': "repos: 1: ",
        '{"repos": [' + '"a/b",' * 1000 + '"a/b"]}': "1000",
        "[" * 100_000: "nested too deeply",
        " " * 3_000_000: "can’t be read",
    }
    for path, (status, words) in gets.items():
        response = client.get(path)
        assert (response.status_code, words in response.json()["detail"]) == (status, True), response.text
    for body, words in posts.items():
        response = client.post("/api/v1/shelf", body, content_type="application/json")
        assert (response.status_code, words in response.json()["detail"]) == (400, True), response.text


def test_a_site_without_a_model_says_so(client, db):
    response = client.get("/api/v1/shelf")
    assert (response.status_code, "No model" in response.json()["detail"]) == (503, True)

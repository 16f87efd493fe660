"""The Stars page and the search within a person's stars. Unless a test says so, there is no model and no encoder."""

import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import Repo, Star
from catalog.text import encoder
from librarian.search.query import Query
from librarian.search.results import search
from recommender.feedback import actions
from recommender.feedback.visitors import visitor_of
from tests.fixtures import people
from tests.librarian.stars.conftest import LIST, NEWEST_FIRST, friend, upload


def cards(user, path):
    return [name.partition("~")[0] for name in people.cards(user.client.get(path))]


@pytest.mark.parametrize(
    ("params", "found"),
    [
        ("", NEWEST_FIRST),
        ("q=clay", ["ada/kiln"]),
        ("q=terminal+file+manager", ["gokcehan/lf"]),
        ("q=finder+in+Go", ["junegunn/fzf"]),
        ("language=Go", ["junegunn/fzf", "gokcehan/lf"]),
        ("q=that+repo+I+starred+in+2025+about+a+finder", ["junegunn/fzf"]),
        ("year=2024", ["ada/kiln"]),
        ("text=finder&starred_until=2023-12-31", ["ada/oldfinder"]),
    ],
)
def test_stars_are_listed_and_searched_without_a_model(ann, params, found):
    assert cards(ann, f"/stars?{params}") == found


def test_a_star_is_found_by_its_meaning(db):
    try:
        encoder.encoder()
    except encoder.EncoderUnavailable:
        pytest.skip("The text model is not in the download cache.")
    assert cards(friend("ann", LIST), "/stars?q=ceramics+oven+controller")[0] == "ada/kiln"


def test_interests_narrow_the_list(somebody):
    first, *_ = somebody.client.get("/stars").context["interests"]
    names = {repo.full_name for repo in Repo.objects.filter(pk__in=first.repo_ids)}
    assert set(cards(somebody, f"/stars?interest={first.slug}")) == names
    assert somebody.client.get("/stars?interest=none").status_code == 400


def test_the_one_query_keeps_to_a_persons_stars_or_leaves_them_out(ann, repos):
    actions.mute(ann, "owner", "junegunn")

    def found(starred, visitor):
        return {repo.plain_name for repo in search(Query("finder", starred=starred), visitor).repos}

    assert found(True, visitor_of(ann)) == {"junegunn/fzf", "ada/oldfinder"}
    actions.unmute(ann, "owner", "junegunn")
    assert found(False, visitor_of(ann)) == {"skim-rs/skim"}
    assert found(True, visitor_of(friend("bo"))) == set()


def test_every_card_says_when_it_was_starred(ann, client):
    assert "Starred 2 Mar 2025" in ann.client.get("/search?q=fuzzy").text
    Star.objects.update(exact=False)
    assert "Starred by Mar 2025" in ann.client.get("/search?q=fuzzy").text
    assert "Starred by Mar" not in client.get("/search?q=fuzzy").text


def test_an_export_holds_what_is_listed_and_can_be_uploaded_again(ann):
    [row] = csv.DictReader(io.StringIO(ann.client.get("/stars.csv?year=2024").content.decode("utf-8-sig")))
    assert (row["full_name"], row["starred_at"]) == ("ada/kiln", "2024-05-06T00:00:00+00:00")
    assert row["description"].startswith("'=")
    bo = friend("bo")
    upload(bo.client, ann.client.get("/stars.json").text, "stars.json")
    assert bo.client.get("/stars.json").json() == ann.client.get("/stars.json").json()


def test_archived_and_idle_stars_come_with_what_to_use_instead(ann):
    Repo.objects.named("gokcehan/lf").update(pushed_at="2020-01-01T00:00Z")
    assert cards(ann, "/stars/stale") == ["ada/oldfinder", "gokcehan/lf"]
    path = f"/stars/stale/{Repo.objects.get(archived=True).pk}"
    assert {repo.full_name for repo in ann.client.get(path).context["repos"]} == {"junegunn/fzf", "skim-rs/skim"}
    assert friend("bo", "junegunn/fzf").client.get(path).status_code == 404


def test_the_pages_keep_to_their_query_budgets_however_many_stars(repos):
    user = friend("ann", LIST + "".join(f"ada/pot-{number},2024-01-01,Clay,C,true\n" for number in range(40)))
    budgets = {"/stars": 27, "/stars?q=clay": 29, "/stars/stale": 16, "/stars.csv": 14, "/stars/upload": 5}
    budgets[f"/stars/stale/{Repo.objects.get(language='Perl').pk}"] = 31
    spent = {}
    for path in budgets:
        user.client.get(path)  # Fills the caches.
        with CaptureQueriesContext(connection) as queries:
            assert user.client.get(path).status_code == 200
        spent[path] = sum("SAVEPOINT" not in query["sql"] for query in queries)
    assert {path: count for path, count in spent.items() if count > budgets[path]} == {}

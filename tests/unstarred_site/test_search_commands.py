import csv
import io
import json

import pytest
from django.core.management import call_command

from accounts.operator import USERNAME
from catalog.errors import Refusal
from catalog.models import Repo
from tests.librarian.stars.conftest import friend
from unstarred_site.api import tokens

AWKWARD = "=Fuzzy finder [bold]\x1b[2J\x9b\u202e\nin two lines"


@pytest.fixture(autouse=True)
def finders(db):
    Repo.objects.create(full_name="ada/sift", description="Fuzzy finder", language="Go", stargazers_count=1200)
    Repo.objects.create(full_name="bo/sieve", description=AWKWARD, language="Rust")


def output(*args):
    call_command(*args, stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue()


def names(*args):
    return [each["full_name"] for each in json.loads(output(*args, "--json"))["results"]]


def test_json_is_the_apis(client):
    assert (
        json.loads(output("search", "finder", "in", "Go", "--json"))
        == client.get("/api/v1/search?q=finder+in+Go").json()
    )
    assert names("similar", "sift") == ["bo/sieve"] and names("similar", "ada/sift", "in", "Go") == []


def test_githubs_text_stays_text_in_a_terminal_and_a_spreadsheet():
    header, *rows = output("search", "fuzzy finder").splitlines()
    assert header.split() == ["repo", "language", "stars", "description"]
    assert {" ".join(row.split()) for row in rows} == {
        "ada/sift Go 1,200 Fuzzy finder",
        "bo/sieve Rust =Fuzzy finder [bold][2J in two lines",
    }
    [row] = csv.DictReader(io.StringIO(output("similar", "sift", "--format=csv")))
    assert row["description"] == "'=Fuzzy finder [bold][2J in two lines"
    assert output("similar", "sift", "--json").isascii()


def test_your_stars_are_the_operators_or_those_of_the_token(settings):
    friend(USERNAME, "ada/sift")
    ann = friend("ann", "ann/private")
    assert names("search", "--starred") == ["ada/sift"]
    settings.PERSONAL_TOKEN = tokens.issue(ann, "shell")
    assert names("search", "--starred") == ["ann/private"]
    ann.api_tokens.all().delete()
    with pytest.raises(Refusal, match="UNSTARRED_TOKEN: That token is unknown"):
        output("search", "--starred")


@pytest.mark.parametrize(
    ("args", "message"),
    [(["search"], "Say what"), (["search", "x", "--limit=0"], "--limit"), (["similar", "no/such"], "No repo here")],
)
def test_a_bad_request_gets_one_sentence(args, message):
    with pytest.raises(Refusal, match=message):
        output(*args)

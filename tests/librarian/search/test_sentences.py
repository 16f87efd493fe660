import tomllib
from datetime import date
from pathlib import Path

import pytest
from django.utils import timezone

from catalog.models import Repo
from librarian.search.parser import parse
from librarian.search.query import Query

pytestmark = pytest.mark.django_db
CASES = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text())
CARDS = [Repo(full_name=f"a/{name}", stargazers_count=n) for name, n in [("one", 900), ("two", 500), ("three", 100)]]


@pytest.fixture(autouse=True)
def today(monkeypatch):
    monkeypatch.setattr(timezone, "localdate", lambda: date(2026, 6, 15))


@pytest.mark.parametrize("case", [case for cases in CASES.values() for case in cases], ids=lambda case: case["say"])
def test_a_sentence_means_what_it_says(case):
    query = Query()
    for sentence in [*case.get("after", []), case["say"]]:
        query = parse(sentence, query, CARDS if query else [])
    assert (query.params(), list(query.unread)) == (case["means"], case.get("unread", []))

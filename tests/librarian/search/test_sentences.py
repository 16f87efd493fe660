import tomllib
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from django.utils import timezone

from catalog.models import Repo
from librarian.search.display import display
from librarian.search.forms import query_from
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


CONDITIONS = [
    *("in Go", "written in C or Zig", "over 5k stars", "2k stars or less", "between 5 and 9 stars", "archived"),
    *("maintained", "abandoned", "updated since 2024", "created in 2020", "tagged cli", "MIT licensed", "made by acme"),
    *("like fzf", "an alternative to fzf", "stars:>10", "pushed:<2025-01-01", "user:acme", '"a phrase"', "starred"),
]


@pytest.mark.parametrize("negator", ["not", "but not", "that isn't", "anything but", "except", "and never", "NOT"])
def test_no_negated_condition_is_taken_for_itself_or_passed_over(negator):
    for condition in CONDITIONS:
        plain, negated = parse(f"wiki, {condition}").params(), parse(f"wiki, {negator} {condition}")
        assert plain.items() & negated.params().items() == {("text", "wiki")}, condition
        assert negated.unread or negated != Query("wiki"), condition


def test_every_field_can_be_set_in_the_form_and_shows_as_a_chip():
    for case in (case for cases in CASES.values() for case in cases):
        shown = display(query_from(case["means"]))
        sent = {field.name: field.value() for field in (*shown.common_fields, *shown.rare_fields)}
        assert query_from(sent) == replace(query_from(case["means"]), skip=0)
        assert len(shown.chips) == len(case["means"])

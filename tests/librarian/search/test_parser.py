from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.filters import RepoFilter
from catalog.models import Repo
from librarian.search.forms import BadQuery, query_from
from librarian.search.parser import parse, read
from librarian.search.query import Query

pytestmark = pytest.mark.django_db
SHOWN = [Repo(full_name=f"a/tool-{stars}", stargazers_count=stars) for stars in (900, 500, 100)]
BEFORE = {"text": "file manager", "language": "Go"}


@pytest.mark.parametrize(
    ("sentence", "params"),
    [
        (
            "terminal file manager in Go under 2k stars",
            {"text": "terminal file manager", "language": "Go", "max_stars": 2000},
        ),
        ("like fzf, not archived", {"like": "fzf", "archived": False}),
        ("I'd like a JSON parser written in C++.", {"text": "JSON parser", "language": "C++"}),
        ("Show me some ORMs in c#", {"text": "ORMs", "language": "C#"}),
        ("something like https://github.com/junegunn/fzf but in Rust", {"like": "junegunn/fzf", "language": "Rust"}),
        ("like fzf and ripgrep, not like skim", {"like": "fzf, ripgrep", "unlike": "skim"}),
        ("similar to next.js.", {"like": "next.js"}),
        ("editor with between 1,000 and 2.5k stars", {"text": "editor", "min_stars": 1000, "max_stars": 2500}),
        ("500+ stars topic:CLI language:golang", {"min_stars": 500, "topic": "cli", "language": "Go"}),
        ("linters updated since 2025", {"text": "linters", "active_since": "2025-01-01"}),
        ("games for me", {"text": "games", "taste": 1}),
        ("what's on my shelf?", {"taste": 1}),
        ("recommend something for me", {"taste": 1}),
        ("parsers, only libraries, only stable", {"text": "parsers", "category": "library", "maturity": "stable"}),
    ],
)
def test_a_sentence_becomes_a_query(sentence, params):
    assert parse(sentence).params() == params


@pytest.mark.parametrize(
    "subject",
    [
        "active directory audit",
        "vim-like editor",
        "find secrets in git repos history",
        "browse archived web pages",
        "router under 2kb",
        "make images smaller quickly",
        "charts in HTML",
        "search in google",
        "sign in c-lightning",
        "looks like a terminal",
        "just",
        "终端 文件管理器",
    ],
)
def test_words_that_only_resemble_a_filter_stay_in_the_text(subject):
    assert parse(subject) == Query(subject)


@pytest.mark.parametrize(
    ("sentence", "params"),
    [
        ("only Rust", BEFORE | {"language": "Rust"}),
        ("What about in Zig?", BEFORE | {"language": "Zig"}),
        ("smaller ones", BEFORE | {"max_stars": 499}),
        ("more popular", BEFORE | {"min_stars": 501}),
        ("more like the second", BEFORE | {"like": "a/tool-500"}),
        ("like #3", BEFORE | {"like": "a/tool-100"}),
        ("less like the last one", BEFORE | {"unlike": "a/tool-100"}),
        ("more like tool-900", BEFORE | {"like": "a/tool-900"}),
        ("any language", {"text": "file manager"}),
        ("with image previews", BEFORE | {"text": "file manager image previews"}),
        ("static site generator", {"text": "static site generator"}),
        ("like fzf", {"like": "fzf"}),
    ],
)
def test_a_follow_up_refines_the_last_query_and_a_new_subject_replaces_it(sentence, params):
    assert parse(sentence, query_from(BEFORE), SHOWN).params() == params


def test_a_new_bound_replaces_one_that_contradicts_it():
    assert parse("over 5k stars", query_from({"max_stars": 100})).params() == {"min_stars": 5000}


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"q": "more like the ninth"}, "no card"),
        ({"q": "x" * 501}, "500 characters"),
        ({"q": "a\0b"}, "Null"),
        ({"min_stars": "9", "max_stars": "1"}, "fewest stars"),
        ({"active_since": "01/02/2025"}, "active_since"),
        ({"taste": "nan"}, "taste"),
        ({"archived": "perhaps"}, "archived"),
        ({"like": "<script>"}, "Name up to 5"),
        ({"category": "best"}, "category"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(params, cause):
    with pytest.raises(BadQuery, match=cause):
        read(params)


def test_a_field_overrides_the_sentence_and_every_field_survives_a_round_trip():
    assert read({"q": "editor in Go", "language": "Rust"}).params() == {"text": "editor", "language": "Rust"}
    only = RepoFilter("Go", "cli", "cli", "stable", 0, 10, date(2025, 1, 2), False)
    query = Query("editor", ("a/b", "c"), ("d",), only, 0.5)
    assert query_from(query.params()) == query


PIECES = ["like", "not", "the second", "#0", "in", "go", "under", "2k", "stars", ",", "only", "and", "İ", "ſcala", "٣"]
PIECES += [
    "or",
    "vs",
    "no",
    "-",
    '"',
    "stars:",
    "pushed:>",
    "updated",
    "I starred",
    "since",
    "last",
    "may",
    "0",
    "years",
]
PIECES += ["2024", "ago", "alternative", "to", "by", "compare", "MIT", "licensed", "between", "999", "..", "topic:"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12))
def test_any_sentence_gives_a_query_that_reads_back_or_a_refusal(pieces):
    query = Query()
    with suppress(BadQuery):
        query = parse(" ".join(pieces), query_from(BEFORE), SHOWN)
    assert query_from(query.params()) == query


@pytest.mark.parametrize("name", ["owner/foo-", "owner/foo.", "owner/foo~12"])
def test_a_stored_query_about_any_repo_can_be_read_again(name):
    assert query_from(Query(like=(name,)).params()).like == (name,)

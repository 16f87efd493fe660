from datetime import date, timedelta

import pytest
from django.utils import timezone

from catalog import health
from catalog.filters import RepoFilter
from catalog.models import Repo
from catalog.subjects import mentions


@pytest.fixture
def repos(db):
    now, long_ago = timezone.now(), timezone.now() - timedelta(days=400)
    return Repo.objects.bulk_create(
        [
            Repo(full_name="Ann/go", language="Go", license="MIT", topics=["cli", "tui"], pushed_at=now),
            Repo(full_name="ann/idle", language="C++", license="AGPL-3.0", topics=["cli"], pushed_at=long_ago),
            Repo(full_name="bo/file-manager", language="Rust", license="Apache-2.0", archived=True, fork=True),
            Repo(full_name="bo/retired", language="Go", description="DEPRECATED. A profile manager in C++."),
            Repo(full_name="cy/unknown"),
        ]
    )


def passing(condition):
    return " ".join(sorted(repo.full_name.partition("/")[2] for repo in Repo.objects.filter(condition)))


def test_each_filter_keeps_what_it_says_and_a_not_leaves_out_unknown_values(repos):
    expected = [
        (RepoFilter(language="go, rust"), "file-manager go retired"),
        (RepoFilter(not_language="Go, C++"), "file-manager"),
        (RepoFilter(topic="cli, tui"), "go"),
        (RepoFilter(topic="gui or cli"), "go idle"),
        (RepoFilter(not_topic="tui, gui"), "file-manager idle retired unknown"),
        (RepoFilter(owner="ANN, cy"), "go idle unknown"),
        (RepoFilter(not_owner="ann, bo"), "unknown"),
        (RepoFilter(license="mit, Apache"), "file-manager go"),
        (RepoFilter(license="GPL-3.0"), ""),
        (RepoFilter(not_license="GPL"), "file-manager go"),
        (RepoFilter(phrase="file manager"), "file-manager"),
        (RepoFilter(phrase="manager, in c++"), "retired"),
        (RepoFilter(not_phrase="manager, (.*"), "go idle unknown"),
        (RepoFilter(active_until=date.today() - timedelta(days=30)), "idle"),
        (RepoFilter(maintained=True), "go unknown"),
        (RepoFilter(maintained=False), "file-manager idle retired"),
        (RepoFilter(fork=True), "file-manager"),
    ]
    assert [(only, passing(only.q())) for only, _ in expected] == expected


def test_a_repos_state_agrees_with_the_filter(repos):
    assert list(map(health.state, repos)) == ["active", "idle", "archived", "retired", "unknown"]


def test_successors_are_followed_but_not_round_a_circle(db):
    names = ["a/first", "a/second", "a/third"]
    first, *later = (
        Repo.objects.create(full_name=name, description=f"Moved to {successor}")
        for name, successor in zip(names, [*names[1:], names[0]], strict=True)
    )
    assert health.successors(first) == later


def test_a_subject_is_mentioned_in_any_field_but_not_inside_a_word_or_a_denial(db):
    Repo.objects.bulk_create(
        [
            Repo(full_name="a/described", description="An agent for your shell, with AI."),
            Repo(full_name="a/my_ai-agents"),
            Repo(full_name="a/tagged", topics=["ai-agent"]),
            Repo(full_name="a/chinese", description="一个AI Agent框架"),
            Repo(full_name="a/narrower", description="Agents on large language models"),
            Repo(full_name="a/half", description="An SSH agent for mail"),
            Repo(full_name="ai/agent-of-an-owner"),
            Repo(full_name="a/denied", description="Plain notes, with no AI agents"),
        ]
    )
    assert passing(mentions("AI agents")) == "chinese described my_ai-agents narrower tagged"
    assert passing(mentions("(*")) == ""

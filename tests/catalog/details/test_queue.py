"""Repos that are known only by name get their details once they are shown."""

from datetime import timedelta
from pydoc import locate

import pytest
from django.utils import timezone
from django_q.models import OrmQ, Schedule

from catalog.details import queue
from catalog.github.records import RepoDetails
from catalog.github.store import store_repos, store_stars
from catalog.models import CrawlTask, GraphNode, Quota, Repo, Starrer
from catalog.shown import note_shown
from tests.fixtures.github import run_tasks

both_ways = pytest.mark.parametrize("credential", ["github", "token_owner", "oauth_app"])


def show(*names, to=None):
    repos = [Repo.objects.get_or_create(full_name=name)[0] for name in names]
    for repo in repos:
        GraphNode.objects.create(number=repo.pk, repo=repo, cluster=0, degree=0)
    note_shown([repo.pk for repo in repos], to)
    return repos


@both_ways
def test_details_come_in_batches_and_after_the_page(github, request, credential):
    request.getfixturevalue(credential)
    first = github.repo("a/first", language="R", topics=["Plots"], license={"spdx_id": "MIT"}, archived=True)
    first.release = {"tagName": "v2.0", "publishedAt": "2024-03-01T00:00:00Z"}
    others = [github.repo(f"a/fork-{number}", parent=first).full_name for number in range(59)]
    show("A/First", *others)
    assert not github.calls
    run_tasks()
    assert [call.path for call in github.calls] == [
        "/search/repositories" if credential == "github" else "/graphql"
    ] * 2
    assert not Repo.objects.name_only().exists() and not CrawlTask.objects.exists()
    repo = Repo.objects.get(full_name="a/first")
    assert (repo.description, repo.language, repo.topics, repo.license) == ("About first", "R", ["plots"], "MIT")
    assert repo.archived and repo.release_tag == ("" if credential == "github" else "v2.0")


@both_ways
def test_renames_merge_and_what_is_gone_leaves(github, request, credential):
    request.getfixturevalue(credential)
    moved, known, dmca = github.repo("a/moved"), github.repo("a/known"), github.repo("a/dmca")
    github.repo("keeper/secret", private=True)
    github.repo("a/taken", created_at="2026-01-01T00:00:00Z")
    github.rename_repo(moved, "b/moved")
    github.rename_repo(known, "b/known")
    dmca.blocked = 451
    key = store_repos([RepoDetails(known.id, "b/known")])[known.id]
    old, *_ = show("a/moved", "a/known", "a/dmca", "a/deleted", "keeper/secret", "a/taken")
    run_tasks()
    nodes = GraphNode.objects.filter(repo__gone=False).values_list("repo__full_name", "repo")
    assert dict(nodes) == {"b/moved": old.pk, "b/known": key} and GraphNode.objects.count() == 6
    assert Repo.objects.by_name(["A/moved", "a/known"]) == {"a/moved": old, "a/known": Repo(pk=key)}
    assert Repo.objects.get(full_name="keeper/secret").name_only


def test_absence_from_search_is_no_deletion_and_spares_the_quota_of_look_ups(github):
    show(*(f"a/absent-{number}" for number in range(20)))
    run_tasks()
    assert len(github.asked("^/repos")) == 15 and Repo.objects.filter(gone=False).count() == 5
    assert Schedule.objects.get().next_run == Quota.objects.get(resource="core").resets_at


@pytest.mark.parametrize("trouble", ["outage", "quota", "nonsense"])
def test_a_failed_batch_is_tried_again_later(github, token_owner, trouble):
    github.repo("a/tool")
    status, body = {
        "outage": (502, b"<html>"),
        "quota": (200, {"errors": [{"type": "RATE_LIMITED"}]}),
        "nonsense": (200, {"data": None}),
    }[trouble]
    github.fail("graphql", status, body)
    show("a/tool")
    run_tasks()
    later = Schedule.objects.get()
    assert later.next_run > timezone.now() and Repo.objects.showable().name_only().exists()
    assert (Quota.objects.get(resource="graphql").paused_until > timezone.now()) == (trouble == "quota")
    github.faults.clear()
    Quota.objects.all().delete()
    CrawlTask.objects.update(due_at=timezone.now() - timedelta(1))
    locate(later.func)()
    assert Repo.objects.get().description == "About tool"


def test_a_server_without_graphql_is_searched(github, token_owner):
    github.fail("graphql", 404)
    show(github.repo("a/tool").full_name)
    run_tasks()
    assert Repo.objects.get().description == "About tool"


def test_a_reply_without_releases_keeps_the_one_that_is_known(github, token_owner):
    tool = github.repo("a/tool")
    tool.release = {"tagName": "v1", "publishedAt": "2024-03-01T00:00:00Z"}
    show("a/tool")
    queue.fetch_queued()
    store_repos([RepoDetails(tool.id, "a/tool")])
    assert Repo.objects.values_list("release_tag", "released_at__year").get() == ("v1", 2024)


def test_nothing_is_fetched_for_a_private_person_or_a_repo_with_details(github):
    show("a/tool", to=Starrer(private=True))
    note_shown(store_repos([RepoDetails(1, "a/known", stars=0)]).values(), to=None)
    assert not OrmQ.objects.exists() and not CrawlTask.objects.exists()


def test_a_rename_takes_nothing_from_a_row_that_only_private_stars_know(github, token_owner):
    tool = github.repo("a/old")
    github.rename_repo(tool, "a/new")
    hidden = Starrer.objects.create(login="hidden", source="github", private=True)
    store_stars(hidden, [(RepoDetails(tool.id, "a/new"), None)])
    (old,) = show("a/old")
    run_tasks()
    assert Repo.objects.get() == old == hidden.stars.get().repo

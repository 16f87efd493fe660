"""Repos that are known only by name, or not at all, on pages and in the API."""

import pytest
from django.contrib.auth.models import AnonymousUser

from accounts import named_repos
from catalog.models import BlockedOwner, Quota, Repo, Starrer
from tests.fixtures.github import run_tasks

NAMING = [
    "/r/new/tool-{}",
    "/?repo=new/tool-{}",
    "/suggest?q=https://github.com/new/tool-{}",
    "/search?q=like+new/tool-{}",
    "/api/v1/repos/new/tool-{}/similar",
    "/compare?repos=django/django,new/tool-{}",
    "/api/v1/repos/new/tool-{}",
    "/api/v1/shelf?repo=new/tool-{}",
    "/api/v1/search?q=like+new/tool-{}",
]


@pytest.fixture
def find(github, rf):
    def find(*names, address="127.0.0.1"):
        request = rf.get("/", REMOTE_ADDR=address)
        request.user = AnonymousUser()
        return {name: repo.full_name for name, repo in named_repos.find_repos(names, request).items()}

    return find


def test_an_unknown_repo_is_fetched_wherever_it_is_named_but_not_for_a_private_person(somebody, github, client):
    Starrer.objects.filter(pk=somebody.starrer.pk).update(private=True)
    for number, path in enumerate(NAMING):
        name = github.repo(f"new/tool-{number}").full_name
        Quota.objects.all().delete()
        github.windows.clear()
        somebody.client.get(path.format(number))
        assert len(github.calls) == number
        assert client.get(path.format(number), follow=True).status_code == 200
        assert Repo.objects.get(full_name=name).description == f"About tool-{number}", path
    github.rename_repo(github.repo("old/name"), "new/name")
    assert client.get("/r/old/name").url == "/r/new/name" and client.get("/r/no/such").status_code == 404


def test_github_is_asked_about_a_name_once(github, find):
    github.rename_repo(github.repo("old/name"), "new/name")
    github.repo("spam/tool")
    BlockedOwner.block(["spam"])
    Repo.objects.create(full_name=github.repo("a/blocked").full_name, blocked=True)
    for _ in range(2):
        assert find("Old/Name", "no/such", "spam/tool", "a/blocked", "a/b c", "../..") == {"old/name": "new/name"}
        assert len(github.asked("search")) == 1 and len(github.asked("^/repos/")) == 2
    assert not github.asked("spam|blocked")


def test_one_address_has_its_share_of_fetches(github, find, monkeypatch):
    monkeypatch.setattr(named_repos, "PER_HOUR", 2)
    names = [github.repo(f"a/tool-{number}").full_name for number in range(3)]
    assert [bool(find(name)) for name in names] == [True, True, False]
    assert find(names[2], address="127.0.0.2")


def test_an_unreachable_github_is_left_alone_for_a_while(github, find, monkeypatch):
    monkeypatch.setattr(named_repos, "TIMEOUT_SECONDS", 0.05)
    github.latency = 0.5
    assert find(github.repo("a/one").full_name) == find(github.repo("a/two").full_name) == {}
    assert len(github.calls) == 1


def test_a_page_fills_in_its_cards_without_a_reload(page, served, github):
    Repo.objects.update(description="", topics=[], language="", sample=False)
    page.goto("/r/django/django")
    assert page.get_by_text("No description.").count() == 0
    first, second = list(dict.fromkeys(page.locator(".card").evaluate_all("all => all.map(c => c.dataset.repo)")))[:2]
    github.repo("django/django", description="For the web")
    github.repo(first, description="<b>Bold</b> claims", language="Zig", topics=["fast"], archived=True)
    Repo.objects.filter(full_name=second).update(gone=True)
    run_tasks()
    card = page.locator(f'.card[data-repo="{first}"]').first
    for words in ("<b>Bold</b> claims", "Zig", "fast", "Archived"):
        card.get_by_text(words, exact=True).wait_for()
    page.locator(".lede", has_text="For the web").wait_for()
    page.locator(f'.card[data-repo="{second}"]', has_text="no longer available").first.wait_for()

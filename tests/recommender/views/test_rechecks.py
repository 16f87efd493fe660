"""What is on show gets checked against GitHub again, and what a private person is shown changes nothing."""

import pytest

from catalog.crawl import plan
from catalog.models import CrawlTask, Repo, Starrer

PAGES = ["/", "/r/django/django", "/search?q=terminal", "/api/v1/repos/django/django/similar"]


def to_check_after(client, path, monkeypatch):
    monkeypatch.setattr(plan, "SHOWN", 0)
    page = client.get(path).content.decode()
    Repo.objects.update(sample=False)
    plan.plan_details()
    return page, list(CrawlTask.objects.filter(kind="details").values_list("repo__full_name", flat=True))


@pytest.mark.parametrize("path", PAGES)
def test_repos_on_show_are_checked_however_few_stars_they_have(somebody, monkeypatch, path):
    page, names = to_check_after(somebody.client, path, monkeypatch)
    assert len(names) > 5
    assert all(name in page for name in names)


def test_what_a_private_person_is_shown_is_not_checked(somebody, monkeypatch):
    Starrer.objects.filter(pk=somebody.starrer.pk).update(private=True)
    others = ["/?repo=django/django", "/u/sample-001", "/api/v1/shelf?repo=django/django", "/api/v1/shelf/sample-001"]
    for path in [*PAGES, *others, "/?into=rust", "/u/sample-001/dossier", "/compare?repos=django,flask"]:
        assert to_check_after(somebody.client, path, monkeypatch)[1] == [], path

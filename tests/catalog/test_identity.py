import pytest
from django.utils import timezone

from catalog.identity import identify, references
from catalog.models import (
    CrawlTask,
    Fingerprint,
    FormerName,
    GraphNode,
    Readme,
    Repo,
    RepoCount,
    Star,
    Starrer,
    TrendingEntry,
)
from catalog.sample.store import KEPT_BY
from librarian.models import Reading
from recommender.models import Feedback, FeedEntry, Impression, Report
from recommender.versions.snapshots import SAMPLE_KEPT_BY

pytestmark = pytest.mark.django_db


def test_a_merge_carries_a_row_of_every_table_that_refers_to_a_repo(admin_user):
    own, bare = Repo.objects.create(full_name="a/old", github_id=1), Repo.objects.create(full_name="a/new")
    now = timezone.now()
    Repo.objects.create(full_name="b/fork", parent=bare)
    Repo.objects.create(full_name="a/new~0001", listed=False, stands_for=bare)
    for model, fields in {
        CrawlTask: {"name": "details:a/new"},
        Fingerprint: {"readme_at": now},
        GraphNode: {"number": 0, "cluster": 0, "degree": 0},
        TrendingEntry: {"day": now.date(), "rank": 1},
        Readme: {"fetched_at": now},
        RepoCount: {"month": now.date(), "seen_at": now},
        Star: {"starrer": Starrer.objects.create(source="imported", login="ann"), "exact": False},
        Reading: {"readme_at": now, "checked_at": now},
        Feedback: {"user": admin_user, "kind": "saved"},
        FeedEntry: {"user": admin_user, "created_at": now},
        Impression: {"user": admin_user, "shown_at": now, "version_id": 1},
        Report: {"user": admin_user},
    }.items():
        model.objects.create(repo=bare, **fields)

    assert identify(1, own, bare) == own

    assert not Repo.objects.named("a/new")
    for relation in references():
        assert relation.related_model.objects.filter(**{relation.field.name: own}).count() == 1, relation


@pytest.mark.parametrize(("latest", "name"), [(True, "a/b~2"), (False, "a/b")])
def test_another_repo_loses_its_name_only_to_the_latest_sighting(latest, name):
    holder = Repo.objects.create(full_name="a/b", github_id=2)
    assert identify(1, None, holder, latest=latest) is None
    assert Repo.objects.values_list("full_name", "gone").get() == (name, latest)


def test_a_row_with_only_a_name_becomes_the_repo_that_turns_up_with_it():
    bare = Repo.objects.create(full_name="a/b")
    assert identify(1, None, bare) == bare


def test_every_table_that_refers_to_a_repo_keeps_a_sample_repo_or_is_known_to_go_with_it():
    tables = {relation.related_model for relation in references()}
    assert tables - {Repo, *KEPT_BY, *SAMPLE_KEPT_BY} == {FeedEntry, FormerName, Impression, Reading}

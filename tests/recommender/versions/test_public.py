"""The graph and the lists, from the catalogue to a shelf."""

from datetime import date, timedelta

import numpy as np
import pytest
from django.core.management import call_command

from catalog.models import GraphNode, JobRequest, Repo, Starrer, TrendingEntry
from recommender import serving
from recommender.engine.training.tower_training import TowerConfig
from recommender.models import ModelVersion
from recommender.picks import Options, View, Visitor
from recommender.versions import readiness, training

SUBJECTS, SIZE = ("firmware driver", "genome aligner"), 40


@pytest.fixture
def public(db, monkeypatch):
    monkeypatch.setattr(training, "PUBLIC", training.Config(towers=TowerConfig(min_steps=10, max_steps=10, batch=32)))
    names = [f"simulated-{n}/{subject.replace(' ', '-')}-{n}" for subject in SUBJECTS for n in range(SIZE)]
    repos, rng = Repo.objects.bulk_create(Repo(full_name=name) for name in names), np.random.default_rng(0)
    GraphNode.objects.bulk_create(
        GraphNode(n, repo.pk, n // SIZE, 6, (n // SIZE * SIZE + rng.choice(SIZE, 6)).astype(">i4").tobytes())
        for n, repo in enumerate(repos)
    )
    hot = Repo.objects.create(full_name="simulated/hot", language="Zig")
    TrendingEntry.objects.bulk_create(
        TrendingEntry(day=date(2026, 1, 9) - timedelta(n), rank=1, repo=hot) for n in range(3)
    )
    return repos


def names(visitor, **options):
    return [pick.repo.full_name for pick in serving.shelves.shelf(visitor, Options(**options)).picks]


def test_with_nobodys_stars_a_refresh_replaces_the_sample_with_real_shelves(served, public, client):
    call_command("refresh")
    version = ModelVersion.objects.served()
    assert not version.sample and not Starrer.objects.exists()
    visitor = Visitor(liked=tuple(repo.pk for repo in public[:5]))
    assert [name.partition("/")[2][:8] for name in names(visitor, limit=10)] == ["firmware"] * 10
    assert {*serving.space.similar(public[-1], 10)} < {*public[SIZE:-1]}
    assert names(visitor, view=View.RISING) == names(Visitor(), limit=1) == ["simulated/hot"]
    assert str(serving.shelves.shelf(Visitor()).picks[0].reasons[0]) == "Trending on GitHub this week"
    assert "view=rising" in client.get("/", {"repo": public[0].full_name}).text
    call_command("refresh")
    assert ModelVersion.objects.served() == version


def test_a_version_from_before_the_graph_serves_subjects_at_once_and_is_due_for_training(trained, public, monkeypatch):
    ready = readiness.Readiness(50, trained.config["stars"], stars_needed=1)
    monkeypatch.setattr(readiness, "readiness", lambda: ready)
    Repo.objects.filter(pk=public[9].pk).update(gone=True)
    call_command("refresh")
    assert ModelVersion.objects.served() == trained and JobRequest.objects.filter(line=["train"]).exists()
    shelf = names(Visitor(liked=tuple(repo.pk for repo in public[:5])), limit=10)
    assert sum("firmware" in name for name in shelf) >= 9 and public[9].full_name not in shelf

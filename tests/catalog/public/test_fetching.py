import shutil
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from catalog.errors import Refusal
from catalog.models import GraphNode, JobRequest, PublicSource, TrendingEntry
from catalog.public import downloads
from tests.fixtures.public import serving, write_graph, write_list
from unstarred_site import deployment
from unstarred_site.http import checklist

pytestmark = pytest.mark.django_db


def ago(days):
    return timezone.now().date() - timedelta(days)


@pytest.fixture
def source(tmp_path, settings, monkeypatch):
    monkeypatch.setattr(downloads, "PAUSES", (0,))
    monkeypatch.setattr(downloads, "FIRST_DAY", ago(12))
    folder = write_graph(tmp_path / "source", {"a/a": ["b/b"], "b/b": ["c/c"]}, {"a/a": 0, "b/b": 3, "c/c": 9})
    write_list(folder, ago(10), "python", ["a/a"])
    write_list(folder, ago(10), "c#", ["d/d"])
    with serving(folder) as server:
        settings.HOME, server.folder = tmp_path / "home", folder
        settings.GRAPH_URL = settings.TRENDING_URL = server.url
        yield server


def states():
    return {step.name: f"{step.state} {step.next}" for step in checklist.steps()}


def test_the_graph_is_fetched_once_and_the_lists_daily(source, settings):
    call_command("fetch_public", "--if-due")
    assert (GraphNode.objects.count(), TrendingEntry.objects.count()) == (3, 2)
    assert JobRequest.objects.get().command == "refresh" and not list(settings.HOME.rglob("*.*"))
    assert "3 repos" in states()["Graph"] and str(ago(10)) in states()["Trending"]

    write_list(source.folder, ago(0), "rust", ["e/e"])
    source.asked.clear()
    call_command("fetch_public", "--if-due")
    assert source.asked == []
    PublicSource.objects.update(checked_at=timezone.now() - timedelta(1))
    call_command("fetch_public", "--if-due")
    assert TrendingEntry.objects.count() == 3 and not any("v2" in path for path in source.asked)


def test_a_tarball_of_lists_is_fetched_whole_and_nothing_new_asks_for_no_refresh(source, settings):
    shutil.make_archive(source.folder / "lists", "gztar", source.folder, "archive")
    settings.GRAPH_URL, settings.TRENDING_URL = "", f"{source.url}/lists.tar.gz"
    call_command("fetch_public")
    assert TrendingEntry.objects.count() == 2 and source.asked == ["/lists.tar.gz"]
    JobRequest.objects.all().delete()
    call_command("fetch_public")
    assert not JobRequest.objects.exists()


@pytest.mark.parametrize("changed", [False, True])
def test_a_download_that_broke_off_is_resumed_unless_the_source_has_changed(source, changed):
    source.failing = {"/v2/graphs/9.graph.dot"}
    with pytest.raises(Refusal, match="error 503"):
        call_command("fetch_public")
    assert not GraphNode.objects.exists() and TrendingEntry.objects.exists() and "error 503" in states()["Graph"]
    source.failing, source.asked = set(), []
    if changed:
        write_graph(source.folder, {"x/x": ["y/y"]}, {"x/x": 0, "y/y": 1})
    call_command("fetch_public")
    assert sum("graphs/" in path for path in source.asked) == (2 if changed else 1)
    assert set(GraphNode.objects.values_list("repo__owner", flat=True)) == set("xy" if changed else "abc")
    assert "503" not in states()["Graph"]


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("v2/borders.geojson", "<html>", "no v2/borders.geojson"),
        ("v2/graphs/3.graph.dot", "<html>", "missing or damaged"),
        ("v2/graphs/3.graph.dot", " " * 3000, "larger than 2 KB"),
    ],
)
def test_a_source_that_has_changed_is_named_and_tried_less_and_less_often(source, monkeypatch, file, content, cause):
    monkeypatch.setattr(downloads, "MAX_FILE", 2048)
    (source.folder / file).write_text(content)
    for _ in range(2):
        with pytest.raises(Refusal, match=cause):
            call_command("fetch_public", "--if-due")
        PublicSource.objects.update(checked_at=timezone.now() - timedelta(minutes=6))
    source.asked.clear()
    call_command("fetch_public", "--if-due")
    assert source.asked == [] and cause in states()["Graph"]


@pytest.mark.parametrize("path", ["/gone.tar.gz", "/gone"])
def test_missing_lists_do_not_hold_up_the_graph(source, settings, path):
    settings.TRENDING_URL += path
    with pytest.raises(Refusal, match="trending lists could not be fetched"):
        call_command("fetch_public")
    assert GraphNode.objects.exists() and JobRequest.objects.get().command == "refresh"


@pytest.mark.parametrize(("value", "url"), [("OFF", ""), ("", "http://usual"), ("http://other/", "http://other")])
def test_a_source_can_be_moved_or_turned_off(monkeypatch, value, url):
    monkeypatch.setenv("UNSTARRED_GRAPH_URL", value)
    assert deployment.source("UNSTARRED_GRAPH_URL", "http://usual") == url

"""Keeping the public data up to date: the graph once, and the lists daily."""

import shutil
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import Max
from django.utils import timezone

from catalog import jobs
from catalog.errors import Refusal
from catalog.jobs.progress import Progress
from catalog.models import GraphNode, PublicSource, Repo, TrendingEntry
from catalog.public.downloads import download_graph, download_lists
from catalog.public.graph import import_graph
from catalog.public.takeovers import undo_takeovers
from catalog.public.trending import import_trending

Name = PublicSource.Name
DAILY, FIRST_RETRY = timedelta(hours=23), timedelta(minutes=5)


def fetch(progress: Progress, only_if_due: bool = False) -> str:
    """Return a line that says how it went. One source's failure doesn't hold up the other, and is raised at the end."""
    # The lists go first, since the graph's arrival is what makes a refresh replace the sample.
    steps = [(Name.TRENDING, _fetch_lists)] if settings.TRENDING_URL else []
    if settings.GRAPH_URL and not GraphNode.objects.exists():
        steps.append((Name.GRAPH, _fetch_graph))
    news, failures = [], []
    for name, step in steps:
        source = PublicSource.objects.get_or_create(name=name)[0]
        if only_if_due and not _is_due(source):
            continue
        try:
            news.append(step(settings.HOME / "downloads" / name, progress))
            source.failures, source.error = 0, ""
        except Refusal as refusal:
            source.failures, source.error = source.failures + 1, str(refusal)
            failures.append(f"The {name.label} could not be fetched. {refusal}")
        source.checked_at = timezone.now()
        source.save(update_fields=["checked_at", "failures", "error"])
    if any(news):
        undo_takeovers(Repo.objects.all())
        jobs.start("refresh", again=True)
    if failures:
        raise Refusal(" ".join(failures))
    return " ".join(filter(None, news)) or "Nothing is new."


def _is_due(source: PublicSource) -> bool:
    wait = min(DAILY, FIRST_RETRY * 2 ** min(source.failures - 1, 10)) if source.failures else DAILY
    return not source.checked_at or source.checked_at + wait <= timezone.now()


def _fetch_lists(folder: Path, progress: Progress) -> str:
    latest = TrendingEntry.objects.aggregate(day=Max("day"))["day"]
    path = download_lists(settings.TRENDING_URL, folder, latest, progress)
    try:
        added = import_trending(path, progress)
    except Refusal:
        shutil.rmtree(folder)  # So that the next try doesn't meet the same files.
        raise
    shutil.rmtree(folder)
    return str(added) if added.lists else ""


def _fetch_graph(folder: Path, progress: Progress) -> str:
    download_graph(settings.GRAPH_URL, folder, progress)
    summary = import_graph(folder, progress)
    shutil.rmtree(folder)
    return summary

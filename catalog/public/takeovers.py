"""A repo that was made after public data named it has only taken over the name, and gets no credit for the other."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet

from catalog.identity import displaced, one_writer
from catalog.models import GraphNode, Repo, TrendingEntry
from catalog.public.graph import GRAPH_DATE

SLACK = timedelta(days=2)  # A list's day is in no stated time zone.


@transaction.atomic
def undo_takeovers(repos: QuerySet[Repo]) -> None:
    """Their nodes and their earlier entries go to a row that stands for the repo that is gone."""
    one_writer()
    nodes = GraphNode.objects.filter(repo__in=repos, repo__created_at__date__gte=GRAPH_DATE)
    entries = TrendingEntry.objects.filter(repo__in=repos, day__lt=F("repo__created_at") - SLACK)
    for rows in (nodes, entries):
        for key, name in set(rows.values_list("repo", "repo__full_name")):
            earlier, _ = Repo.objects.get_or_create(full_name=displaced(name.lower(), 0), defaults={"gone": True})
            rows.filter(repo=key).update(repo=earlier)

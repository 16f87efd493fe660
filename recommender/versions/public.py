"""Reads the co-star graph and the trending lists into the engine's arrays."""

from dataclasses import replace
from datetime import date

import numpy as np
from django.db import connection
from django.db.models import BooleanField, ExpressionWrapper, Func, IntegerField, Q
from django.db.models.functions import Cast

from catalog.models import GraphNode, TrendingEntry
from catalog.public.graph import GRAPH_DATE
from recommender.engine.arrays import Groups
from recommender.engine.data.corpus import Corpus
from recommender.engine.data.public import Graph, Listings
from recommender.engine.data.renames import heirs
from recommender.versions import bulk

GRAPH_DAY = float((GRAPH_DATE - date(1970, 1, 1)).days)


def with_public_data(corpus: Corpus, by_id: Groups) -> Corpus:
    repos, corpus = corpus.repos, replace(corpus, listings=_listings(by_id))
    start, end = _edges(by_id)
    if not len(start):
        return corpus
    in_graph = np.bincount(np.r_[start, end], minlength=len(repos)) > 0
    heir = heirs(corpus, start, end, GRAPH_DAY)
    node = np.where(in_graph, heir, -1)
    node[heir[in_graph]] = heir[in_graph]
    repos = replace(repos, node=node, showable=repos.showable & (heir == np.arange(len(repos))))
    return replace(corpus, repos=repos, graph=Graph.of(GRAPH_DAY, heir[start], heir[end], len(repos)))


def _edges(by_id: Groups) -> tuple[np.ndarray, np.ndarray]:
    """The rows at both ends of each."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT string_agg(int4send(number) || int4send(repo_id) || int4send(length(neighbours) / 4), ''),
                       string_agg(neighbours, '') FROM {GraphNode._meta.db_table}"""
        )
        nodes, ends = (np.frombuffer(each or b"", ">i4").astype(np.int32) for each in cursor.fetchone())
    number, repo, size = nodes.reshape(-1, 3).T
    row = np.full(max(number.max(initial=0), ends.max(initial=0)) + 1, -1, np.int32)
    row[number] = by_id.first(repo)
    start, end = np.repeat(row[number], size), row[ends]
    whole = (start >= 0) & (end >= 0)
    return start[whole], end[whole]


def _listings(by_id: Groups) -> Listings:
    day = Func("day", template="(%(expressions)s - date '1970-01-01')::real", output_field=IntegerField())
    columns = {
        "repo": ("repo", ">i4"),
        "day": (day, ">f4"),
        "rank": (Cast("rank", IntegerField()), ">i4"),
        "overall": (ExpressionWrapper(Q(language=""), BooleanField()), "?"),
    }
    found = bulk.read(TrendingEntry.objects.all(), columns)
    listings = Listings(by_id.first(found.pop("repo")), **found)
    listings = listings[listings.repo >= 0]
    return listings[np.lexsort((listings.overall, listings.rank, listings.repo, listings.day))]

"""A person's interests: clusters of their stars by subject, as the shelf draws them."""

from dataclasses import dataclass
from hashlib import sha256
from itertools import chain

import numpy as np
from django.core.cache import cache
from django.db.models import F

from catalog.models import Repo
from recommender.engine.retrieval.interests import centres, cluster
from recommender.models import ModelVersion
from recommender.picks import MAX_INTEREST_STARS, Interest, Visitor
from recommender.serving import space
from recommender.serving.naming import name_groups

MIN_SIZE = 3
NAMED_FROM = 60  # Of a cluster's most typical stars.
CACHE_SECONDS = 24 * 3600


@dataclass(frozen=True)
class _Cluster:
    name: str
    centre: np.ndarray
    members: list[int]  # Positions among the stars, so that the cache holds nobody's stars.


def interests(visitor: Visitor) -> list[Interest]:
    """The largest first. Raises NoModel.

    Feedback joins or leaves the clusters of the stars but does not redraw them, or an interest could vanish
    under somebody who is browsing it.
    """
    stars = latest_stars(visitor, MAX_INTEREST_STARS)
    if len(stars) < 2 * MIN_SIZE:
        stars = sorted({*stars, *visitor.liked[-MAX_INTEREST_STARS:]})
    if len(stars) < 2 * MIN_SIZE:
        return []
    version = ModelVersion.objects.served()
    key = "subjects:" + sha256(repr((version and (version.pk, version.created_at), stars)).encode()).hexdigest()
    clusters = cache.get_or_set(key, lambda: _cluster(stars), CACHE_SECONDS) or []
    groups = [[stars[member] for member in each.members] for each in clusters]
    if clusters and (liked := sorted(set(visitor.liked) - set(stars))):
        closeness = space.subjects(liked) @ np.array([each.centre for each in clusters]).T
        for repo, closest in zip(liked, closeness.argmax(axis=1), strict=True):
            groups[closest].append(repo)
    return [
        Interest(each.name.replace(" · ", "_").replace(" ", "_"), each.name, counted)
        for each, group in zip(clusters, groups, strict=True)
        if (counted := tuple(repo for repo in group if repo not in visitor.ignored))
    ]


def latest_stars(visitor: Visitor, limit: int) -> list[int]:
    if visitor.starrer is None:
        return []
    latest = visitor.starrer.stars.order_by(F("starred_at").desc(nulls_last=True), "repo")
    return list(latest.values_list("repo", flat=True)[:limit])


def _cluster(stars: list[int]) -> list[_Cluster]:
    subjects = space.subjects(stars)
    labels = cluster(subjects)
    middles = centres(subjects, labels)
    by_typicality = np.argsort(-(subjects * middles[labels]).sum(1), kind="stable")
    sizes = np.bincount(labels)
    kept = [label for label in np.argsort(-sizes, kind="stable") if sizes[label] >= MIN_SIZE]
    if len(kept) < 2:
        return []
    members = [by_typicality[labels[by_typicality] == label].tolist() for label in kept]
    typical = [[stars[member] for member in group[:NAMED_FROM]] for group in members]
    repos = Repo.objects.only("full_name", "description", "language", "topics").in_bulk(list(chain(*typical)))
    names = name_groups([[repos[pk] for pk in group] for group in typical])
    return [_Cluster(name, middles[label], group) for name, label, group in zip(names, kept, members, strict=True)]

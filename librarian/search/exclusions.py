"""Leaving out subjects by meaning: those that a query names, and those that the visitor has muted."""

from collections.abc import Collection
from contextlib import suppress
from functools import reduce
from operator import or_

from django.db.models import Q

from catalog.models import Repo
from catalog.subjects import denies, mentions
from librarian.search.query import Query
from recommender import serving
from recommender.picks import NoModel, Visitor

FIRST = 20  # Of this many best results, those that promise to do without the subject come first.


def without_subjects(ids: list[int], query: Query, visitor: Visitor, anchors: Collection[Repo] = ()) -> list[int]:
    """Somebody's own stars are all theirs to find, whatever they have muted."""
    muted = frozenset() if query.starred or query.compare else visitor.muted_subjects
    # "A game engine, not Bevy" keeps the other engines, which resemble Bevy but are nearer to what was asked for.
    wanted = " ".join([query.text, *(repo.description for repo in anchors)]).strip()
    away = _about(ids, muted, "") | _about(ids, query.without, wanted)
    kept = [pk for pk in ids if pk not in away]
    if not (query.without and wanted):
        return kept
    promising = _among(kept[:FIRST], reduce(or_, map(denies, query.without)))
    return sorted(kept, key=lambda pk: pk not in promising)


def _about(ids: list[int], subjects: Collection[str], wanted: str) -> set[int]:
    found = _among(ids, reduce(or_, map(mentions, subjects))) if subjects else set()
    with suppress(NoModel):  # Words alone have to do.
        for subject in subjects:
            near = serving.current.served().subjects.near(subject, ids, wanted)
            found |= _among(near, ~denies(subject))
    return found


def _among(ids: Collection[int], condition: Q) -> set[int]:
    return set(Repo.objects.filter(condition, pk__in=ids).values_list("pk", flat=True))

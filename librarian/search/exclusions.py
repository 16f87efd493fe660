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

FIRST = 20  # Results that are sure to be looked at. Of these, any that promise to do without the subject come first.


def without_muted(ids: list[int], query: Query, visitor: Visitor) -> tuple[list[int], list[str]]:
    """And a note if that shows. Their own stars, and repos that they name, are theirs to find whatever is muted."""
    away = set() if query.starred or query.compare else _about(ids, visitor.muted_subjects, "")
    notes = ["Some results are about subjects that you have muted, and are left out. The Saved page lifts a mute."]
    return [pk for pk in ids if pk not in away], notes if away.intersection(ids[:FIRST]) else []


def without_subjects(ids: list[int], query: Query, anchors: Collection[Repo]) -> list[int]:
    # "A game engine, not Bevy" keeps the other engines, which resemble Bevy but are nearer to what was asked for.
    wanted = " ".join([query.text, *(repo.description for repo in anchors)]).strip()
    away = _about(ids, query.without, wanted)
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

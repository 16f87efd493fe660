"""What to use instead of a repo: its successors, and then others with the same purpose."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from catalog import health
from catalog.filters import RepoFilter
from catalog.models import Repo
from catalog.models.repos import RepoQuerySet
from librarian.search.query import Query
from recommender import serving
from recommender.picks import NoModel

DEPTH = 150  # Of each ranking.
FUSION = 20  # The constant of reciprocal rank fusion.

# What a description says of the repo called NAME.
_A_FEW_WORDS = r"\W+(?:[\w.'-]+\W+){0,3}?"
SUCCEEDS = (
    r"(?:successor (?:to|of)|continuation of|(?:maintained|community)[\w -]{0,15} fork of) (?:the )?(?:\S+/)?NAME"
)
REPLACES = (
    rf"\b(?:alternatives? (?:to|for|of)|replacement (?:for|of|to)|instead of|(?:clone|rewrite) of){_A_FEW_WORDS}NAME"
    r"|NAME(?:\(\d\))?\W+(?:alternative|replacement|clone|like)\b"
)

Rank = Callable[[Query, list[Repo]], list[int]]  # A query, and the repos that it is like.


def maintained(only: RepoFilter) -> RepoFilter:
    """An alternative is maintained, unless the query asks for what is not."""
    return only if only.maintained is not None or only.archived or only.active_until else replace(only, maintained=True)


def ranked(query: Query, repo: Repo | None, allowed: RepoQuerySet, rank: Rank) -> list[int]:
    """`repo` is what the query's `alternative_to` names. Without one, as for Photoshop, descriptions have to say so."""
    name = query.alternative_to.rpartition("/")[2]
    plain = replace(query, alternative_to="")
    by_name = rank(replace(plain, text=f"{query.text} {name} alternative".strip()), [])[:DEPTH]
    rankings = [_same_purpose(repo), rank(plain, [repo])[:DEPTH]] if repo else [by_name]
    successors = [each.pk for each in health.successors(repo)] if repo else []
    ids = {*successors, *by_name, *(pk for ranking in rankings for pk in ranking)} - {repo and repo.pk}
    found = allowed.only("full_name", "description", "parent").in_bulk(ids)

    def say(pattern: str) -> list[int]:
        claim = re.compile(pattern.replace("NAME", rf"(?<![\w-]){_spelling(name)}(?!\w)"), re.IGNORECASE)
        return [pk for pk in dict.fromkeys([*by_name, *found]) if pk in found and claim.search(found[pk].description)]

    successors += say(SUCCEEDS)
    rivals = say(REPLACES)
    rest = [pk for pk in _fused([*rankings, rivals]) if pk in rivals or (pk in found and not _adds_to(name, found[pk]))]
    return [pk for pk in dict.fromkeys([*successors, *rest]) if pk in found]


def _same_purpose(repo: Repo) -> list[int]:
    try:
        return [each.pk for each in serving.space.does_similar(repo, DEPTH)]
    except NoModel:
        return []


def _adds_to(name: str, other: Repo) -> bool:
    """A plugin, a binding or a list has the name in its own, and is no use without the thing itself."""
    own = other.full_name.partition("/")[2]
    return bool(re.search(rf"(?<![a-z0-9])(?:{_spelling(name)}|awesome)(?![a-z])", own, re.IGNORECASE))


def _spelling(name: str) -> str:
    return "[-_. ]?".join(map(re.escape, re.split("[-_.]", name)))


def _fused(rankings: list[list[int]]) -> list[int]:
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for place, pk in enumerate(ranking):
            scores[pk] += 1 / (FUSION + place)
    return sorted(scores, key=scores.__getitem__, reverse=True)

"""What to use instead of a repo: its successors, and then others with the same purpose."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from catalog import health
from catalog.filters import RepoFilter
from catalog.models import Repo
from catalog.models.repos import RepoQuerySet
from librarian.models import Entry
from librarian.search.query import MAX_TEXT, Query
from recommender import serving
from recommender.picks import NoModel

DEPTH = 150  # Of each ranking.
OBSCURE = 0.4  # A prior. Closeness is multiplied by this plus a repo's own.
PREFERRED = 1.3  # And by this for the same language, and for the kind that was asked for.
FUSION = 20  # The constant of reciprocal rank fusion.
EXAMPLES = 3  # Of the repos that call themselves a product's alternative, how many stand in for it.
OVERSHADOWED = 0.7  # A repo with less than this share of its rival's prior is not what the rival means.
WELL_KNOWN = 10_000

# What a description says of the repo called NAME.
SUCCEEDS = r"(?:successor (?:to|of)|continuation of|(?:maintained|community)[\w -]{0,15} fork of) (?:the |\S+/)?NAME"
REPLACES = (
    r"\b(?:alternatives? (?:to|for|of)|replacement (?:for|of|to)|instead of|(?:clone|rewrite|fork) of)"
    r"\W+(?:[\w.'-]+\W+){0,3}?NAME|NAME(?:\(\d\))?\W+(?:alternative|replacement|clone|fork|like)\b"
)

Rank = Callable[[Query, list[Repo]], list[int]]  # A query, and the repos that it is like.


def maintained(only: RepoFilter) -> RepoFilter:
    """An alternative is maintained, unless the query asks for what is not."""
    return only if only.maintained is not None or only.archived or only.active_until else replace(only, maintained=True)


def is_a_namesake(name: str, repo: Repo) -> bool:
    """Whether a bare name means a product, as "Notion" does, and this repo only happens to be called the same."""
    if "/" in name or (prior := _fame([repo])[repo.pk]) >= OVERSHADOWED:
        return False
    better_known = Entry.objects.filter(prior__gt=prior / OVERSHADOWED).order_by("-prior").values("repo")[:WELL_KNOWN]
    rivals = Repo.objects.showable().filter(pk__in=better_known, description__icontains=_parts(name)[0])
    speaking_of_it = _saying("NAME", name, rivals.only("description"))
    return bool(_saying(REPLACES, name, speaking_of_it) or (speaking_of_it and prior < OBSCURE))


def ranked(query: Query, repo: Repo | None, allowed: RepoQuerySet, rank: Rank) -> list[int]:
    """`repo` is what the query's `alternative_to` names. Without one, as for Photoshop, descriptions have to say so."""
    name = query.alternative_to.rpartition("/")[2]
    plain = replace(query, alternative_to="", text="")
    if repo and not repo.listed:  # The index has no vector for it.
        plain = replace(plain, text=repo.description[:MAX_TEXT])
    allowed = allowed.exclude(pk=repo.pk if repo else 0).only("full_name", "description", "language")
    by_name = _loaded(rank(replace(plain, text=f"{name} alternative"), [])[:DEPTH], allowed)
    claimants = _saying(REPLACES, name, by_name)
    fame = _fame(claimants)
    examples = [repo] if repo else sorted(claimants, key=lambda each: -fame[each.pk])[:EXAMPLES]
    # One claimant may be a plugin of something else, so only the repo itself is trusted to have the right neighbours.
    rankings = [_neighbours(repo, same_purpose=True) if repo else _keys(_saying("NAME", name, by_name))]
    if examples:
        rankings.append(rank(plain, examples)[:DEPTH])
    close = _loaded(_fused(rankings), allowed)
    rivals = list(dict.fromkeys([*claimants, *_saying(REPLACES, name, close)]))
    candidates = list(dict.fromkeys([*rivals, *(each for each in close if not _adds_to(name, each))]))
    fame = _fame(candidates)
    rivals.sort(key=lambda each: -fame[each.pk])
    # Without a repo to go by, a claim is the only sure sign, and counts twice.
    closeness = _scores([*rankings, *[_keys(rivals)] * (1 if repo else 2)])
    # The text says what kind, as in "a self-hosted alternative". It adds no candidates of its own.
    of_that_kind = set(rank(replace(plain, text=query.text), examples)[:DEPTH]) if query.text else ()

    def score(other: Repo) -> float:
        preferences = (other.pk in of_that_kind) + bool(repo and _share_a_language(repo, other))
        return closeness[other.pk] * (OBSCURE + fame[other.pk]) * PREFERRED**preferences

    heirs = _loaded(_keys(health.successors(repo)), allowed) if repo else []
    heirs += sorted(_saying(SUCCEEDS, name, [*by_name, *close]), key=lambda each: -fame[each.pk])
    return list(dict.fromkeys(_keys([*heirs, *sorted(candidates, key=score, reverse=True)])))


def like(anchors: list[Repo], by_text: list[int], allowed: RepoQuerySet) -> list[int]:
    """For "tools like X" with nothing more said: the text's ranking, together with each repo's neighbours."""
    ids = _fused([by_text, *(_neighbours(each, same_purpose=False) for each in anchors)])
    passing = set(allowed.filter(pk__in=ids).values_list("pk", flat=True)) - set(_keys(anchors))
    return [pk for pk in ids if pk in passing]


def _fused(rankings: list[list[int]]) -> list[int]:
    scores = _scores(rankings)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _scores(rankings: list[list[int]]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for place, pk in enumerate(ranking):
            scores[pk] += 1 / (FUSION + place)
    return scores


def _neighbours(repo: Repo, same_purpose: bool) -> list[int]:
    try:
        return _keys((serving.space.does_similar if same_purpose else serving.space.similar)(repo, DEPTH))
    except NoModel:
        return []


def _fame(repos: list[Repo]) -> dict[int, float]:
    return defaultdict(float, Entry.objects.filter(repo__in=repos).values_list("repo", "prior"))


def _share_a_language(*repos: Repo) -> bool:
    """Which a library and its replacement have to."""
    languages = {repo.language.replace("TypeScript", "JavaScript") for repo in repos}
    return len(languages) == 1 and all(languages)


def _saying(pattern: str, name: str, repos: Iterable[Repo]) -> list[Repo]:
    claim = re.compile(pattern.replace("NAME", rf"(?<![\w-]){_spelling(name)}(?:\.?js)?(?!\w)"), re.IGNORECASE)
    return [repo for repo in repos if claim.search(repo.description)]


def _adds_to(name: str, other: Repo) -> bool:
    """A plugin, a binding or a list has the name in its own, and is no use without the thing itself."""
    own = other.full_name.partition("/")[2]
    return bool(re.search(rf"(?<![a-z0-9])(?:{_spelling(name)}|awesome)(?:js)?(?![a-z])", own, re.IGNORECASE))


def _parts(name: str) -> list[str]:
    return re.split("[-_.]", name)


def _spelling(name: str) -> str:
    return "[-_. ]?".join(map(re.escape, _parts(name)))


def _loaded(ids: list[int], allowed: RepoQuerySet) -> list[Repo]:
    found = allowed.in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def _keys(repos: Iterable[Repo]) -> list[int]:
    return [repo.pk for repo in repos]

"""Mainstream or obscure: by GitHub's counts where nearly all are known, and otherwise by this site's people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from catalog.models import Repo, Starrer
from librarian.dossier.stars import Starred
from recommender import serving
from recommender.picks import NoModel

MIN_STARS = 5
KNOWN = 0.8  # Counts are known first for famous repos, so fewer than this would flatter the mainstream.
EXAMPLES = 4
GITHUB_BANDS = {0: "under 100", 100: "100 to 1k", 1_000: "1k to 10k", 10_000: "10k to 50k", 50_000: "over 50k"}
CORPUS_BANDS = {0: "nobody else", 1: "1 or 2", 3: "3 to 9", 10: "10 to 29", 30: "30 or more"}
OBSCURE, MAINSTREAM = 2_000, 10_000  # The median repo's stars on GitHub.
LEANING = 0.07  # How far from even the odds must be that one of their stars is better known than anybody's.


@dataclass(frozen=True)
class Band:
    name: str
    count: int
    share: float
    usual: float | None  # Of all the stars in the corpus. Only by people.


@dataclass(frozen=True)
class Known:
    full_name: str
    count: int


@dataclass(frozen=True)
class Popularity:
    measure: str  # "github": a repo's stars there. "readers": the other people in the corpus who starred it.
    leaning: str  # "mainstream", "mixed" or "obscure"
    median: int
    bands: tuple[Band, ...]  # The least known first.
    best_known: tuple[Known, ...]
    least_known: tuple[Known, ...]


def popularity_of(starrer: Starrer, stars: Sequence[Starred]) -> Popularity | None:
    """None if there is too little to go on."""
    known = {star.repo_id: star.github_stars for star in stars if star.github_stars is not None}
    if len(known) >= max(MIN_STARS, KNOWN * len(stars)):
        counts = np.array(list(known.values()))
        median = np.median(counts)
        leaning = "obscure" if median < OBSCURE else "mainstream" if median >= MAINSTREAM else "mixed"
        return _popularity("github", leaning, list(known), counts, _bands(GITHUB_BANDS, counts))
    try:
        return _by_corpus(starrer, [star.repo_id for star in stars]) if len(stars) >= MIN_STARS else None
    except NoModel:
        return None


def _by_corpus(starrer: Starrer, repo_ids: list[int]) -> Popularity | None:
    served = serving.current.served()
    if served.row.version.sample and starrer.source != Starrer.Source.SAMPLE:
        return None  # Simulated people are no measure of a real one.
    in_corpus = int(served.snapshot.people.first(np.array([starrer.pk]))[0] >= 0)
    counts = np.maximum(serving.space.corpus_stars(repo_ids) - in_corpus, 0)
    people = served.snapshot.count.astype(int)
    usual = np.bincount(people, people, counts.max() + 2)[1:] / people.sum()  # [other people]: share of all stars
    lean = (usual.cumsum() - usual / 2)[counts].mean() - 0.5
    leaning = "obscure" if lean < -LEANING else "mainstream" if lean > LEANING else "mixed"
    return _popularity("readers", leaning, repo_ids, counts, _bands(CORPUS_BANDS, counts, usual))


def _bands(names: dict[int, str], counts: np.ndarray, usual: np.ndarray | None = None) -> tuple[Band, ...]:
    bands = []
    for low, high in zip(names, [*list(names)[1:], None], strict=True):
        inside = int(((counts >= low) & (counts < (high or np.inf))).sum())
        theirs = None if usual is None else round(float(usual[low:high].sum()), 4)
        bands.append(Band(names[low], inside, round(inside / len(counts), 4), theirs))
    return tuple(bands)


def _popularity(
    measure: str, leaning: str, repo_ids: list[int], counts: np.ndarray, bands: tuple[Band, ...]
) -> Popularity:
    """Of equals, the latest star is the example. No repo is among both the best and the least known."""
    median = int(np.median(counts))
    best = [place for place in np.argsort(-counts, kind="stable")[: 3 * EXAMPLES] if counts[place] > median]
    least = [place for place in np.argsort(counts, kind="stable")[: 3 * EXAMPLES] if counts[place] <= median]
    showable = Repo.objects.showable().filter(pk__in=[repo_ids[place] for place in best + least])
    names = dict(showable.values_list("pk", "full_name"))

    def examples(places: list[int]) -> tuple[Known, ...]:
        named = (Known(names[repo_ids[place]], int(counts[place])) for place in places if repo_ids[place] in names)
        return tuple(named)[:EXAMPLES]

    return Popularity(measure, leaning, median, bands, examples(best), examples(least))

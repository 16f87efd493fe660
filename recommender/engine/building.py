"""Makes a snapshot from a corpus and a model's weights. It learns nothing, so it is quick."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from recommender.engine import facts
from recommender.engine.arrays import Groups, fading, top, unit
from recommender.engine.corpus import Corpus
from recommender.engine.factors import Factors
from recommender.engine.snapshot import Profiles, Snapshot
from recommender.engine.towers import Towers

POOL = 12_000
FRESH_DAYS = 120
MAX_STARRERS = 1_000  # A repo's latest starrers say all that a request has time to learn from it.
MAX_STARS = 2_000  # Likewise a person's latest stars.


def build_snapshot(corpus: Corpus, towers: Towers, factors: Factors, content: np.ndarray | None = None) -> Snapshot:
    """Of a vetted corpus. `content` saves computing `towers.layout.content(corpus.known_repos())` again."""
    known, stars, ages, width = corpus.known_repos(), corpus.stars, corpus.ages, towers.layout.text_width
    repos = Profiles.of(known, towers, content)
    vectors = towers.place(repos.content, repos.slot)
    by_id = Groups.of(repos.id)
    parent = by_id.first(repos.parent)
    family = _families(parent)
    factor_rows, factor_slot = by_id.first(factors.ids), Groups.of(factors.ids).first(repos.id)

    count, (trend, heat) = corpus.star_counts.astype(np.float32), facts.popularity(corpus)
    week, month = (trend[facts.HALF_LIVES.index(days)] for days in (7, 30))
    # GitHub's counts bring in the repos that search has found and that nobody here has starred yet.
    promise = np.fmax(heat, np.log(known.counts[:, 0] + 1) / 2 - 9)
    pool = np.flatnonzero(known.showable & ~known.doubtful)
    pool = np.sort(pool[top(promise[pool], POOL)])

    later_stars = (corpus.starts[stars.person + 1] - np.arange(len(stars))).astype(np.float32)
    starred, lately = corpus.matrix(np.ones_like(ages)), corpus.matrix(fading(later_stars, 100))
    return Snapshot(
        now=corpus.now,
        text_width=width,
        repos=repos,
        vectors=vectors,
        showable=known.showable,
        doubtful=known.doubtful,
        by_id=by_id,
        by_owner=Groups.of(repos.owner, heat),
        by_name=Groups.of(repos.name, heat),
        by_family=Groups.of(family, heat),
        family=family,
        parent=parent,
        count=count,
        trend=trend,
        heat=heat,
        facts=facts.fact_table(
            facts.star_facts(corpus, trend, heat)
            | facts.kin_facts(corpus, parent, family, month)
            | facts.github_facts(corpus, known, towers.layout.has_created)
            | {"subject_heat": vectors @ unit(week[pool] @ vectors[pool])}
        ),
        pool=pool,
        pool_text=repos.content[pool, :width],
        pool_vectors=vectors[pool],
        factor_rows=factor_rows,
        factor_slot=factor_slot,
        by_cluster=Groups.of(factors.repo_cluster, heat[factor_rows]),
        cluster_stars=_cluster_stars(starred, factor_slot, factors),
        people=Groups.of(corpus.people.id),
        stars=_aged(stars.person, stars.repo, ages, later_stars <= MAX_STARS, starred.shape),
        fresh_stars=_aged(
            stars.person, stars.repo, ages, (later_stars <= MAX_STARS) & (ages < FRESH_DAYS), starred.shape
        ),
        starrers=_aged(stars.repo, stars.person, ages, _latest_by_repo(corpus), starred.shape[::-1]),
        volume=np.diff(corpus.starts).astype(np.float32),
        activity=corpus.activity,
        norm=np.sqrt(starred @ (1 / count.clip(1))).clip(1e-3),
        taste=unit((lately @ repos.content)[:, :width]),
    )


def _families(parent: np.ndarray) -> np.ndarray:
    forks = np.flatnonzero(parent >= 0)
    return connected_components(sp.coo_array((np.ones(len(forks)), (forks, parent[forks])), (len(parent),) * 2))[1]


def _latest_by_repo(corpus: Corpus) -> np.ndarray:
    stars = corpus.stars
    order = np.lexsort((np.nan_to_num(stars.day), stars.repo))
    return order[np.cumsum(corpus.star_counts)[stars.repo[order]] - np.arange(len(stars)) <= MAX_STARRERS]


def _aged(
    rows: np.ndarray, columns: np.ndarray, ages: np.ndarray, keep: np.ndarray, shape: tuple[int, int]
) -> sp.csr_array:
    """`rows[keep]` must be sorted."""
    starts = np.searchsorted(rows[keep], np.arange(shape[0] + 1, dtype=rows.dtype)).astype(np.int32)
    return sp.csr_array((ages[keep], columns[keep], starts), shape)


def _cluster_stars(starred: sp.csr_array, factor_slot: np.ndarray, factors: Factors) -> sp.csr_array:
    factored = np.flatnonzero(factor_slot >= 0)
    cluster = factors.people_cluster(starred[:, factored] @ factors.vectors[factor_slot[factored]])
    shares = (1 / np.bincount(cluster)[cluster]).astype(np.float32)
    shape = (len(factors.people_centres), len(cluster))
    return sp.csr_array((shares, (cluster, np.arange(len(cluster)))), shape) @ starred

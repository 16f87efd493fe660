"""Makes a snapshot from a corpus and a model's weights. It learns nothing, so it is quick."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from recommender.engine.arrays import Groups, decay, top, unit
from recommender.engine.data.corpus import Corpus
from recommender.engine.models.factors import Factors
from recommender.engine.models.towers import Towers
from recommender.engine.retrieval import facts
from recommender.engine.retrieval.snapshot import EncodedRepos, Snapshot

POOL = 12_000
GITHUB_DISCOUNT = 9  # Brings half the log of GitHub's stars to the scale of `log_popularity`.
TASTE_HALF_LIFE = 100  # In later stars.
FRESH_DAYS = 120
MAX_STARRERS = 1_000  # A repo's latest starrers say all that a request has time to learn from it.
MAX_STARS = 2_000  # Likewise a person's latest stars.


def build_snapshot(corpus: Corpus, towers: Towers, factors: Factors, content: np.ndarray | None = None) -> Snapshot:
    """Of a vetted corpus. `content` saves computing `towers.inputs.content(corpus.known_repos())` again."""
    known, stars, ages, text = corpus.known_repos(), corpus.stars, corpus.ages, towers.inputs.columns("text")
    repos = EncodedRepos.of(known, towers, content)
    vectors = towers.place(repos.content, repos.slot)
    by_id = Groups.of(repos.id)
    parent = by_id.first(repos.parent)
    family = _families(parent)
    factor_slot = factors.keys.find(known)
    factor_rows = Groups.of(factor_slot).first(np.arange(len(factors.keys)))

    count, (trend, log_popularity) = corpus.star_counts.astype(np.float32), facts.popularity(corpus)
    # GitHub's counts bring in the repos that search has found and that nobody here has starred yet.
    promise = np.fmax(log_popularity, np.log(known.github_stars + 1) / 2 - GITHUB_DISCOUNT)
    pool = np.flatnonzero(known.showable & ~known.doubtful)
    pool = np.sort(pool[top(promise[pool], POOL)])

    known_facts = (
        facts.star_facts(corpus, trend, log_popularity)
        | facts.kin_facts(corpus, parent, family, trend[30])
        | facts.github_facts(corpus, known, towers.inputs.has("age"))
        | {"subject_popularity": vectors @ unit(trend[7][pool] @ vectors[pool])}
    )
    later_stars = (corpus.starts[stars.person + 1] - np.arange(len(stars))).astype(np.float32)
    starred, lately = corpus.matrix(np.ones_like(ages)), corpus.matrix(decay(later_stars, TASTE_HALF_LIFE))
    return Snapshot(
        now=corpus.now,
        text_columns=np.array([text.start, text.stop]),
        repos=repos,
        vectors=vectors,
        showable=known.showable,
        doubtful=known.doubtful,
        by_id=by_id,
        by_owner=Groups.of(repos.owner, log_popularity),
        by_name=Groups.of(repos.name, log_popularity),
        by_family=Groups.of(family, log_popularity),
        family=family,
        parent=parent,
        count=count,
        log_popularity=log_popularity,
        facts={name: values.astype(np.float32) for name, values in known_facts.items()},
        pool=pool,
        pool_text=repos.content[pool, text],
        pool_vectors=vectors[pool],
        factor_rows=factor_rows,
        factor_slot=factor_slot,
        by_cluster=Groups.of(factors.repo_cluster, log_popularity[factor_rows]),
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
        taste=unit((lately @ repos.content)[:, text]),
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

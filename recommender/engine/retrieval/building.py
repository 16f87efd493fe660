"""Makes a snapshot from a corpus and a model's weights. It learns nothing, so it is quick."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from recommender.engine.arrays import Groups, decay, top, unit
from recommender.engine.data.corpus import Corpus
from recommender.engine.models.embeddings import CHUNK, Embeddings
from recommender.engine.models.factors import Factors
from recommender.engine.models.towers import Towers
from recommender.engine.retrieval import facts, listings
from recommender.engine.retrieval.snapshot import Snapshot

POOL = 12_000
WELL_KNOWN = 20_000  # Of the graph's repos.
LISTED = 1500
TIE_BREAK = 1e-4  # The log popularity that a neighbour in the graph is worth.
GITHUB_DISCOUNT = 9  # Brings half the log of GitHub's stars to the scale of `log_popularity`.
TASTE_HALF_LIFE = 100  # In later stars.
FRESH_DAYS = 120
MAX_STARRERS = 1_000  # A repo's latest starrers say all that a request has time to learn from it.
MAX_STARS = 2_000  # Likewise a person's latest stars.


def build_snapshot(corpus: Corpus, towers: Towers, factors: Factors, embeddings: Embeddings | None = None) -> Snapshot:
    """Of a vetted corpus. `embeddings` saves computing them again."""
    repos, stars, ages = corpus.known_repos(), corpus.stars, corpus.ages
    embeddings = embeddings or Embeddings.of(corpus, towers.inputs.projection)
    degree, listing_facts = corpus.graph.degree[repos.node], listings.listing_facts(corpus)
    lately = listing_facts.get("listed_10", np.zeros(0))
    listed_lately = top(lately, min(LISTED, int(np.count_nonzero(lately))))
    in_index = repos.showable & (~corpus.public | (repos.text > 0)) | (corpus.star_counts > 0)
    in_index[listed_lately] = in_index[top(degree, min(WELL_KNOWN, int(np.count_nonzero(degree))))] = True
    indexed, vector_slot = np.flatnonzero(in_index), np.where(in_index, np.cumsum(in_index, dtype=np.int32) - 1, -1)
    chunks = np.array_split(indexed, len(indexed) // CHUNK + 1)
    vectors = np.concatenate([towers.place(embeddings.encode(repos[rows])) for rows in chunks])
    by_id = Groups.of(repos.id)
    parent = by_id.first(repos.parent)
    family = _families(parent)
    factor_slot = factors.keys.find(repos)
    factor_rows = Groups.of(factor_slot).first(np.arange(len(factors.keys)))

    count, (trend, log_popularity) = corpus.star_counts.astype(np.float32), facts.popularity(corpus)
    # GitHub's counts bring in the repos that search has found and that nobody here has starred yet.
    promise = np.fmax(log_popularity, np.log(repos.github_stars + 1) / 2 - GITHUB_DISCOUNT)
    pool = np.flatnonzero(in_index & repos.showable & ~repos.doubtful)
    pool = np.sort(pool[top((promise + TIE_BREAK * degree)[pool], POOL)])
    pool_vectors, priority = vectors[vector_slot[pool]], log_popularity + TIE_BREAK * degree

    known_facts = (
        facts.star_facts(corpus, trend, log_popularity)
        | facts.kin_facts(corpus, parent, family, trend[30])
        | facts.github_facts(corpus, repos, towers.inputs.has("age"))
        | listing_facts
        | ({"graph_degree": degree} if corpus.graph else {})
    )
    later_stars = (corpus.starts[stars.person + 1] - np.arange(len(stars))).astype(np.float32)
    starred, recently = corpus.matrix(np.ones_like(ages)), corpus.matrix(decay(later_stars, TASTE_HALF_LIFE))
    return Snapshot(
        now=corpus.now,
        repos=repos,
        vectors=vectors,
        embeddings=embeddings,
        graph=corpus.graph,
        listed=listings.listed_days(corpus),
        listed_lately=listed_lately,
        indexed=indexed,
        vector_slot=vector_slot,
        by_id=by_id,
        by_owner=_groups(repos.owner, priority, repos.showable | in_index),
        by_name=_groups(repos.name, priority, repos.showable | in_index),
        by_family=_groups(family, priority, in_index),
        family=family,
        parent=parent,
        count=count,
        log_popularity=log_popularity,
        facts={name: values.astype(np.float32) for name, values in known_facts.items()},
        pool=pool,
        pool_text=embeddings.texts[repos.text[pool]],
        pool_vectors=pool_vectors,
        hot_direction=unit(trend[7][pool] @ pool_vectors),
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
        taste=unit(
            sp.csr_array(
                (recently.data, repos.text[stars.repo], recently.indptr), (len(corpus.people), len(embeddings.texts))
            )
            @ embeddings.texts
        ),
    )


def _groups(keys: np.ndarray, priority: np.ndarray, among: np.ndarray) -> Groups:
    rows = np.flatnonzero(among).astype(np.int32)
    groups = Groups.of(keys[rows], priority[rows])
    return Groups(groups.keys, rows[groups.rows])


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

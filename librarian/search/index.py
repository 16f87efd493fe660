"""Keeping the search index in step with the catalogue. Only what has changed is written."""

import math
from contextlib import suppress
from zlib import crc32

import numpy as np
from django.db import connection, transaction
from django.db.models import Max

from catalog import jobs
from catalog.filters import SCRIPTS
from catalog.jobs.locks import lock
from catalog.jobs.progress import Progress
from catalog.models import Repo, Starrer
from catalog.text import encoder
from librarian.models import Entry, SearchVector
from recommender import serving
from recommender.models import ModelVersion
from recommender.picks import NoModel

SMALL = 5_000  # A catalogue of fewer repos is indexed during a request, and its vectors are scanned exactly.
PRIOR_SCALE = 0.1  # Keeps a vector's last dimension from shaping the clusters.
WORD_SAMPLE = 40_000
MIN_TOP = 30  # The most starred repo of a tiny corpus is not famous for that.
FAMOUS = 200_000  # The GitHub stars at which a repo is as well known as can be.


def words(text: str) -> str:
    """SQL for the stems of the SQL value `text`. PostgreSQL would keep `node.js` whole, and a Chinese sentence too."""
    text = f"replace(replace(lower({text}), 'c++', 'cpp'), 'c#', 'csharp')"
    text = rf"regexp_replace(regexp_replace({text}, '[^[:alnum:]]+', ' ', 'g'), '{SCRIPTS['cjk']}', ' \& ', 'g')"
    return f"to_tsvector('english', {text})"


def squashed(text: str) -> str:
    """SQL for the form in which names are compared."""
    return f"regexp_replace(lower({text}), '[^[:alnum:]]+', '', 'g')"


# A nested loop over a table that was empty when the plan was made takes quadratic time as the table fills.
_SETTINGS = """
    SET LOCAL enable_nestloop = off; SET LOCAL jit = off;
    SET LOCAL work_mem = '64MB'; SET LOCAL maintenance_work_mem = '256MB'
"""
_CAMEL_CASE = r"regexp_replace(replace(title, 'GitHub', ' '), '([a-z])([A-Z])', '\1 \2', 'g')"
_TEXT = f"concat_ws(' ', title, {_CAMEL_CASE}, left(description, 400), pitch, topics[:20], language, owner)"
_DOCUMENT = f"strip({words(_TEXT)})"
_RECIPE = crc32(_DOCUMENT.encode())  # It seeds the digests, so that a release that changes it rewrites every entry.
_COUNTS = """
    CREATE TEMPORARY TABLE counts AS
    SELECT repo_id, count(*) AS stars FROM catalog_star WHERE starrer_id IN ({corpus}) GROUP BY repo_id
"""
_VOUCHED = """
    UPDATE counts SET stars = vouched FROM unnest(%s::int[], %s::int[]) AS vetted (id, vouched) WHERE id = repo_id
"""
# What stands in for GitHub's count, on its scale. Any day in the lists says more than all but the highest degrees.
_PUBLIC_FAME = "greatest(0.13 * ln(1.0::float + degree), 0.55 + 0.05 * ln(1.0::float + places))"
# Priors are rounded, and measured against a power of two, so that most stay the same from one renewal to the next.
_CURRENT = f"""
    CREATE TEMPORARY TABLE current AS
    WITH nodes AS (SELECT repo_id, max(degree) AS degree FROM catalog_graphnode GROUP BY repo_id),
    lists AS (SELECT repo_id, count(*) AS places FROM catalog_trendingentry GROUP BY repo_id),
    most AS (SELECT ln(2) * ceil(ln(greatest(1 + max(stars), {MIN_TOP})) / ln(2)) AS log FROM counts)
    SELECT id, coalesce(print.text_id, repo.text_id) AS text_id,
        hashtextextended(concat(full_name, description, language, topics, pitch), {_RECIPE}) AS digest,
        round(25 * (coalesce(here, 0) + coalesce(there, greatest(here, {_PUBLIC_FAME}, 0)))) / 50 AS prior
    FROM catalog_repo repo
    LEFT JOIN catalog_fingerprint print ON print.repo_id = id
    LEFT JOIN counts ON counts.repo_id = id
    LEFT JOIN nodes ON nodes.repo_id = id
    LEFT JOIN lists ON lists.repo_id = id,
    LATERAL (SELECT ln(1 + stars) / (SELECT log FROM most) AS here,
        ln(2 + abs(stargazers_count)::float) / ln(greatest(2.0 + stargazers_count, {FAMOUS})::float) AS there) fame
    WHERE listed
"""
_ENTRIES = f"""
    DELETE FROM librarian_entry WHERE NOT EXISTS (SELECT FROM current WHERE id = repo_id);
    INSERT INTO librarian_entry (repo_id, name, document, digest, prior)
    SELECT current.id, {squashed("title")},
        {_DOCUMENT}, current.digest, current.prior
    FROM current JOIN catalog_repo repo USING (id)
    LEFT JOIN catalog_fingerprint print ON print.repo_id = id
    LEFT JOIN librarian_entry old ON old.repo_id = id,
    split_part(full_name, '/', 2) AS title
    WHERE (old.digest, old.prior) IS DISTINCT FROM (current.digest, current.prior)
    ON CONFLICT (repo_id) DO UPDATE
    SET (name, document, digest, prior) = (excluded.name, excluded.document, excluded.digest, excluded.prior)
"""
_VECTORS = f"""
    INSERT INTO librarian_searchvector (repo_id, text_id, prior, vector)
    SELECT current.id, text.id, current.prior, text.vector || ARRAY[{PRIOR_SCALE} * current.prior]::halfvec
    FROM current JOIN catalog_textvector text ON text.id = current.text_id AND encoder = ANY(%s)
    WHERE NOT EXISTS (SELECT FROM librarian_searchvector WHERE repo_id = current.id) ORDER BY current.prior DESC
"""
_STALE_VECTORS = """
    DELETE FROM librarian_searchvector old WHERE NOT EXISTS (
        SELECT FROM current WHERE id = repo_id AND current.text_id = old.text_id AND current.prior = old.prior)
"""
_WORDS = """
    DELETE FROM librarian_word;
    INSERT INTO librarian_word (stem, share)
    SELECT word, ndoc / {size}.0 FROM ts_stat('SELECT document FROM librarian_entry TABLESAMPLE BERNOULLI ({percent})')
    WHERE ndoc >= 3
"""


def renew(progress: Progress | None = None) -> None:
    """Searches go on meanwhile, and see the old index until the new one is whole."""
    if progress:
        progress("Renewing the search index")
    with transaction.atomic(), connection.cursor() as cursor:
        lock("index")
        cursor.execute(_SETTINGS)
        _count_stars()
        cursor.execute(_CURRENT)
        repos = max(cursor.rowcount, 1)
        cursor.execute(f"ANALYZE current; {_ENTRIES}; {_STALE_VECTORS}")
        cursor.execute(_VECTORS, [encoder.SAME_SPACE])
        size = min(repos, WORD_SAMPLE)
        cursor.execute(_WORDS.format(size=size, percent=100 * size / repos))
        cursor.execute(
            "SELECT gin_clean_pending_list('entries_by_word'), gin_clean_pending_list('entries_by_spelling')"
        )
        cursor.execute("DROP TABLE counts, current; ANALYZE librarian_entry, librarian_searchvector (repo_id)")
        _cluster_vectors()


def catch_up() -> bool:
    """Whether the index is fit to search. If it is far behind, as after an import, the workers are set to it."""
    listed = Repo.objects.filter(listed=True)
    newest = listed.aggregate(id=Max("id", default=0))["id"]
    indexed = Entry.objects.aggregate(id=Max("repo", default=0))["id"]
    if newest <= indexed:
        return True
    if not listed.order_by("id")[SMALL:].exists():
        renew()
    elif listed.filter(id__gt=indexed).order_by("id")[SMALL - 1 :].exists():
        jobs.start("reindex")
        return False
    return True


def _count_stars() -> None:
    """Only as many as the served model vouches for, so that a ring of accounts can't lift a repo."""
    corpus, params = Starrer.objects.corpus().values("pk").query.sql_with_params()
    with connection.cursor() as cursor, suppress(NoModel):
        cursor.execute(_COUNTS.format(corpus=corpus), params)
        if (version := ModelVersion.objects.served()) and not version.sample:
            cursor.execute("SELECT repo_id, stars FROM counts WHERE stars > 1")
            ids, stars = np.array(cursor.fetchall(), int).reshape(-1, 2).T
            vouched = serving.space.corpus_stars(ids.tolist()).clip(1)
            cursor.execute(_VOUCHED, [ids[vouched < stars].tolist(), vouched[vouched < stars].tolist()])


def _cluster_vectors() -> None:
    """Build the IVFFlat index, and again whenever the number of vectors has changed fourfold."""
    count = SearchVector.objects.count()
    lists = 2 ** round(math.log2(count) / 2) if count >= SMALL else 0
    with connection.cursor() as cursor:
        cursor.execute("SELECT indexname FROM pg_indexes WHERE indexname LIKE 'search_vectors_in_%'")
        old = {name for (name,) in cursor.fetchall()}
        if lists and (name := f"search_vectors_in_{lists}_lists") not in old:
            cursor.execute(
                f"CREATE INDEX {name} ON librarian_searchvector USING ivfflat (vector halfvec_ip_ops) "
                f"WITH (lists = {lists})"
            )
        for name in old - {f"search_vectors_in_{lists}_lists"}:
            cursor.execute(f"DROP INDEX {name}")

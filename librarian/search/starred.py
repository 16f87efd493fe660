"""Searching within one person's stars. They are few, so each is scored, including those that the index leaves out."""

from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet
from pgvector import HalfVector

from catalog.models.repos import RepoQuerySet
from catalog.text import encoder
from librarian.search.index import squashed, words
from librarian.search.query import Query
from recommender import serving
from recommender.picks import Visitor
from recommender.stars import stars_of

# What each adds to the cosine. Fame counts for little, since the person is after one repo that they already know.
WORDS, NAME, PRIOR = 0.4, 0.35, 0.1
MIN_COSINE = 0.2  # Without a word or a name in common. It is low, because memory is vague.
SAME_NAME = 0.4

_TITLE = "split_part(split_part(full_name, '/', 2), '~', 1)"
_TEXT = f"concat_ws(' ', {_TITLE}, left(description, 400), topics[:20], language, owner)"
_EVIDENCE = f"""
    SELECT repo.id, -(text.vector <#> %(vector)s::halfvec), similarity({squashed(_TITLE)}, {squashed("%(text)s")}),
        coalesce(entry.prior, 0), ARRAY(
            SELECT stem FROM unnest(tsvector_to_array(coalesce(entry.document, {words(_TEXT)}))) AS stem
            WHERE stem = ANY(%(stems)s)
        )
    FROM unnest(%(ids)s::int[]) WITH ORDINALITY AS wanted (id, place) JOIN catalog_repo repo USING (id)
    LEFT JOIN catalog_fingerprint print ON print.repo_id = repo.id
    LEFT JOIN catalog_textvector text ON text.id = coalesce(print.text_id, repo.text_id) AND encoder = ANY(%(encoders)s)
    LEFT JOIN librarian_entry entry ON entry.repo_id = repo.id ORDER BY place
"""


def within_dates(query: Query, visitor: Visitor) -> QuerySet[Any]:
    days = {"starred_at__date__gte": query.starred_since, "starred_at__date__lte": query.starred_until}
    return stars_of(visitor.starrer).filter(**{lookup: day for lookup, day in days.items() if day})


def notes(query: Query, visitor: Visitor) -> list[str]:
    if query.starred is not None and visitor.starrer is None:
        return ["Your stars are unknown until you sign in, and sync or upload them."]
    dated = query.starred_since or query.starred_until
    if dated and (undated := stars_of(visitor.starrer).filter(exact=False).count()):
        return [f"The day is unknown for {undated:,} of your stars, so the dates may leave out what you are after."]
    return []


def ranked(
    visitor: Visitor, allowed: RepoQuerySet, text: str, vector: np.ndarray | None, leaning: np.ndarray | None
) -> list[int]:
    """Best first, and of two alike the newer. `leaning` is a direction in the trained space."""
    passing = set(allowed.values_list("pk", flat=True))
    ids = [pk for pk in stars_of(visitor.starrer).values_list("shown", flat=True) if pk in passing]
    if not ids or not (text or vector is not None or leaning is not None):
        return ids
    found, cosine, name, prior, matched = _evidence(ids, text, vector)
    # A repo with no vector yet would sink, so its words stand in for its meaning. A stray word counts for little.
    scores = np.where(np.isnan(cosine), matched / 2, cosine) + WORDS * matched**2 + NAME * name**4 + PRIOR * prior
    if leaning is not None:
        scores += serving.space.vectors(found.tolist()) @ leaning
    order = np.argsort(-scores, kind="stable")
    if text:
        order = order[((matched > 0) | (name > SAME_NAME) | (cosine > MIN_COSINE))[order]]
    exact = allowed.named(text).values_list("pk", flat=True) if "/" in text else []
    return list(dict.fromkeys([*exact, *found[order].tolist()]))


def _evidence(ids: list[int], text: str, vector: np.ndarray | None) -> tuple[np.ndarray, ...]:
    """Arrays of [stars]. The last is the share of the text's words that a repo has, by their rarity among the stars."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT tsvector_to_array({words('%s')})", [text])
        [stems] = cursor.fetchone()
        probe = None if vector is None else HalfVector(vector).to_text()
        cursor.execute(
            _EVIDENCE, {"ids": ids, "text": text, "stems": stems, "vector": probe, "encoders": encoder.SAME_SPACE}
        )
        rows = cursor.fetchall()
    keys, cosine, name, prior = np.array([row[:4] for row in rows], float).reshape(-1, 4).T
    has = np.array([[stem in row[4] for stem in stems] for row in rows], float).reshape(len(rows), len(stems))
    rarity = np.log((len(rows) + 1) / (has.sum(axis=0) + 0.5))
    return keys.astype(int), cosine, name, prior, has @ rarity / (rarity.sum() or 1)

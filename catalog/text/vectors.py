"""Text vectors: each distinct text is encoded once, and repos and fingerprints point at the result.

While a model of an earlier encoder is served, a text has a vector from each. They share its digest.
"""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from hashlib import sha256
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet, Subquery
from pgvector import HalfVector

from catalog.jobs.locks import lock
from catalog.jobs.progress import Progress
from catalog.models import Fingerprint, GraphNode, Repo, Star, Starrer, TextVector, TrendingEntry
from catalog.models.repos import NAME_ONLY
from catalog.text import encoder

CHUNK = 4096  # Rows per transaction: all that a kill can lose.
BEST_KNOWN = 30_000  # Of the graph's repos. A name says little, and all of them would take minutes.
LATELY = timedelta(days=120)  # For a place in the trending lists.
PRUNING_LOCK = "text vectors"  # Shared by those who point rows at vectors, and exclusive while unused ones are deleted.


@dataclass(frozen=True)
class Described:
    """A model with a `text`, and the fields that `repo_text` makes it from."""

    model: type[Repo] | type[Fingerprint]
    fields: tuple[str, ...]

    def due(self, repo_ids: list[int] | None, name: str) -> list[int]:
        """By set operations: as a join, PostgreSQL expects one row to lack a vector, and plans accordingly."""
        rows: QuerySet[Any] = self.model.objects.order_by()
        rows = rows if repo_ids is None else rows.filter(pk__in=repo_ids)
        wanted = _worth_encoding() if self.model is Repo and repo_ids is None else rows.values_list("pk")
        return sorted(pk for (pk,) in wanted.difference(with_vectors(rows, name).values_list("pk")))

    def texts(self, rows: QuerySet[Any]) -> dict[int, str]:
        return {pk: encoder.repo_text(*parts) for pk, *parts in rows.values_list("pk", *self.fields)}


DESCRIBED = (
    Described(Repo, ("full_name", "description")),
    Described(Fingerprint, ("repo__full_name", "pitch", "repo__description")),
)


def digest(text: str) -> UUID:
    return UUID(bytes=sha256(text.encode()).digest()[:16])


def embed_missing(
    progress: Progress | None = None,
    repo_ids: Iterable[int] | None = None,
    download: bool = True,
    name: str | None = None,
) -> int:
    """Give a vector to the repos and fingerprints that have none from the encoder `name`, and say how many got one.

    Without `repo_ids`, obscure repos that are known only by name are passed over.
    Raises EncoderUnavailable if there is a new text and no model to read it.
    """
    ids, name = None if repo_ids is None else [int(each) for each in repo_ids], name or encoder.NAME
    due = {described: described.due(ids, name) for described in DESCRIBED}
    done = 0
    for described, texts, reader in _chunks(due, name):
        if progress:
            progress("Computing text vectors", done, sum(map(len, due.values())))
        if reader == encoder.ENGLISH and name in encoder.SAME_SPACE:
            _reuse(texts.values(), name)
        vectors = _encode_new(set(texts.values()), name, reader, download)
        with transaction.atomic():
            lock(PRUNING_LOCK, shared=True)
            _store(vectors, name)
            done += _link(described, list(texts)) if name == encoder.NAME else len(texts)
    return done


def with_vectors(rows: QuerySet[Any], name: str) -> QuerySet[Any]:
    """Those repos or fingerprints whose text that encoder has read, with its `vector`."""
    if name == encoder.NAME:
        return rows.filter(text__encoder=name).annotate(vector=F("text__vector"))
    encoded = TextVector.objects.filter(encoder=name, digest=OuterRef("text__digest"))
    return rows.filter(Exists(encoded)).annotate(vector=Subquery(encoded.values("vector")))


def prune_unused(among: list[int] | None = None) -> int:
    """Delete the vectors of texts that have since changed, or whose repos are gone."""
    uses = (Exists(each.model.objects.filter(text__digest=OuterRef("digest"))) for each in DESCRIBED)
    unused = TextVector.objects.filter(*(~used for used in uses))
    if among is not None:
        unused = unused.filter(digest__in=TextVector.objects.filter(pk__in=among).values("digest"))
    with transaction.atomic():
        lock(PRUNING_LOCK)
        return unused.only("pk").delete()[0]


def _worth_encoding() -> QuerySet[Any]:
    """The keys of all repos but the obscure ones that are known only by name."""
    last_day = TrendingEntry.objects.aggregate(day=Max("day", default=date.min + LATELY))["day"]
    return (
        Repo.objects.filter(~NAME_ONLY | Q(listed=False))
        .values_list("pk")
        .union(
            Star.objects.filter(starrer__in=Starrer.objects.public()).values_list("repo"),
            GraphNode.objects.order_by("-degree", "number").values_list("repo")[:BEST_KNOWN],
            TrendingEntry.objects.filter(day__gt=last_day - LATELY).values_list("repo"),
            all=True,
        )
    )


def _chunks(due: dict[Described, list[int]], name: str) -> Iterator[tuple[Described, dict[int, str], str]]:
    """Texts by key, and which encoder reads them. Foreign ones come last, so that no other waits for their model."""
    later = []
    for described, pks in due.items():
        for start in range(0, len(pks), CHUNK):
            texts = described.texts(described.model.objects.filter(pk__in=pks[start : start + CHUNK]))
            if name != encoder.BRIDGED:
                yield described, texts, name
                continue
            if foreign := {pk: texts.pop(pk) for pk, text in list(texts.items()) if encoder.is_foreign_repo_text(text)}:
                later.append((described, foreign, name))
            yield described, texts, encoder.ENGLISH
    yield from later


def _reuse(texts: Iterable[str], name: str) -> None:
    """The encoders of one space read English texts alike."""
    with connection.cursor() as cursor:
        cursor.execute(
            """INSERT INTO catalog_textvector (encoder, digest, vector)
               SELECT %s, digest, vector FROM catalog_textvector WHERE digest = ANY(%s) AND encoder = ANY(%s)
               ORDER BY digest ON CONFLICT DO NOTHING""",
            [name, [digest(text) for text in texts], [other for other in encoder.SAME_SPACE if other != name]],
        )


def _encode_new(texts: set[str], name: str, reader: str, download: bool) -> dict[UUID, HalfVector]:
    by_digest = {digest(text): text for text in texts}
    stored = TextVector.objects.filter(encoder=name, digest__in=by_digest).values_list("digest", flat=True)
    new = sorted((by_digest[each] for each in by_digest.keys() - set(stored)), key=lambda text: (len(text), text))
    if not new:
        return {}
    model = encoder.encoder(reader, download=download)
    batches = [new[start : start + encoder.BATCH] for start in range(0, len(new), encoder.BATCH)]
    with ThreadPoolExecutor(_cores()) as pool:
        vectors = [vector for batch in pool.map(model.encode, batches) for vector in batch]
    return {digest(text): HalfVector(vector) for text, vector in zip(new, vectors, strict=True)}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _store(vectors: dict[UUID, HalfVector], name: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute("CREATE TEMPORARY TABLE new_vector (digest uuid, vector halfvec)")
        with cursor.copy("COPY new_vector FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(["uuid", "bytea"])
            for key, vector in vectors.items():
                copy.write_row((key, vector.to_binary()))
        # In order, so that two processes with the same texts wait for each other instead of deadlocking.
        cursor.execute(
            """INSERT INTO catalog_textvector (encoder, digest, vector)
               SELECT %s, digest, vector FROM new_vector ORDER BY digest ON CONFLICT DO NOTHING""",
            [name],
        )
        cursor.execute("DROP TABLE new_vector")


def _link(described: Described, pks: list[int]) -> int:
    """The texts are read again under a lock. One that changed meanwhile, or is being changed, waits for next time."""
    texts = described.texts(described.model.objects.filter(pk__in=pks).select_for_update(skip_locked=True, no_key=True))
    meta = described.model._meta
    # The limit forces one index look-up a row. PostgreSQL expects a new encoder to have no vectors, and would loop.
    with connection.cursor() as cursor:
        cursor.execute(
            f"""UPDATE {meta.db_table} AS described SET text_id = stored.id
                FROM unnest(%s::int[], %s::uuid[]) AS wanted (pk, digest),
                LATERAL (SELECT id FROM catalog_textvector WHERE digest = wanted.digest AND encoder = %s LIMIT 1) stored
                WHERE described.{meta.pk.column} = wanted.pk""",
            [list(texts), [digest(text) for text in texts.values()], encoder.NAME],
        )
        return cursor.rowcount

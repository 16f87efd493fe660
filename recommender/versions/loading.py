"""Reads the catalogue into the engine's arrays."""

from dataclasses import replace
from hashlib import md5
from typing import Any

import numpy as np
from django.db.models import (
    BigIntegerField,
    Case,
    Exists,
    F,
    FloatField,
    Func,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Coalesce, Lower

from catalog import successors
from catalog.filters import SCRIPTS
from catalog.models import Fingerprint, Repo, RepoCount, Star, Starrer
from catalog.models.public import in_public_data
from catalog.text import encoder
from catalog.text.vectors import with_vectors
from catalog.vocabulary import AUDIENCES, CATEGORIES, MATURITIES
from recommender.engine.arrays import Groups
from recommender.engine.data.corpus import (
    Corpus,
    Counts,
    Encoding,
    Fingerprints,
    People,
    Repos,
    Stars,
    with_counts,
    with_fingerprints,
)
from recommender.engine.data.identity import RepoKeys
from recommender.versions import bulk
from recommender.versions.public import with_public_data

COUNTS = {"github_stars": "stars", "github_forks": "forks", "size": "size"}
FINGERPRINT_WORDS = {"category": CATEGORIES, "maturity": MATURITIES, "audience": AUDIENCES}


def latest_encoding() -> Encoding:
    """What a new model is trained with. A stored one is served with its own."""
    labels = tuple(f"{field}:{word}" for field, words in FINGERPRINT_WORDS.items() for word in words)
    return Encoding(encoder.NAME, encoder.REVISIONS[encoder.NAME], labels)


def hashed(text: str) -> int:
    """What `_hash` gives in SQL."""
    return int.from_bytes(md5(text.lower().encode(), usedforsecurity=False).digest()[:8], signed=True)


def corpus_people(sample: bool) -> QuerySet[Starrer]:
    return Starrer.objects.filter(source=Starrer.Source.SAMPLE) if sample else Starrer.objects.real_corpus()


def load_corpus(sample: bool, encoding: Encoding | None = None) -> Corpus:
    """The sample's people or the real people, never both. Rows are in an order that says nothing about them."""
    starrers, encoding = corpus_people(sample), encoding or latest_encoding()
    all_stars = Star.objects.filter(starrer__in=starrers)
    is_starred = Exists(all_stars.filter(repo=OuterRef("pk")))
    others = Q(github_id__isnull=False) if sample else Q(sample=False) | in_public_data()
    repos, fingerprints, texts = _described(
        Repo.objects.filter(is_starred | others, listed=True), None, sample, encoding
    )
    people = People(**bulk.read(starrers, {"id": ("pk", ">i4"), "login": (_hash("login"), ">i8")}))
    people = people[np.argsort(people.login, kind="stable")]
    by_id = Groups.of(repos.id)

    columns = read_stars(all_stars)
    stars = Stars(
        Groups.of(people.id).first(columns["person"]), by_id.first(columns["repo"]), columns["day"], columns["exact"]
    )
    # What was added between two of these reads waits for the next refresh.
    stars = stars[(stars.person >= 0) & (stars.repo >= 0)]
    corpus = Corpus(repos, people, stars, _counts(RepoCount.objects.all(), by_id), fingerprints, texts, encoding)
    return (corpus if sample else with_public_data(corpus, by_id)).at_present()


def load_repos(ids: list[int], sample: bool, encoding: Encoding) -> tuple[Repos, np.ndarray]:
    """As they are today, in no particular order, with the texts that they point at."""
    repos, fingerprints, texts = _described(Repo.objects.filter(pk__in=ids), ids, sample, encoding)
    counts = _counts(RepoCount.objects.filter(repo__in=ids), Groups.of(repos.id))
    return with_fingerprints(with_counts(repos, counts), fingerprints), texts


def keys_of(ids: np.ndarray) -> RepoKeys:
    """In the order given. A repo that has gone gets a key that matches nothing."""
    columns = bulk.read(Repo.objects.filter(pk__in=ids.tolist()), {"id": ("pk", ">i4"), **_key_columns()})
    rows = Groups.of(columns.pop("id")).first(ids)
    return RepoKeys(**{name: np.r_[values, 0][rows] for name, values in columns.items()})


def read_stars(stars: QuerySet[Star]) -> dict[str, np.ndarray]:
    columns = {"person": ("starrer", ">i4"), "repo": ("repo", ">i4"), "exact": ("exact", "?")}
    return bulk.read(stars, columns | {"day": (_day("starred_at"), ">f4")})


def _key_columns() -> bulk.Columns:
    github_id = Coalesce("github_id", 0, output_field=BigIntegerField())
    return {"github_id": (github_id, ">i8"), "full_name": (_hash("full_name"), ">i8")}


def _described(
    rows: QuerySet[Repo], ids: list[int] | None, sample: bool, encoding: Encoding
) -> tuple[Repos, Fingerprints, np.ndarray]:
    """Repos, their fingerprints, and one table of the text vectors of both."""
    repos, own_words = _repos(rows, sample)
    by_id = Groups.of(repos.id)
    prints = Fingerprint.objects.all() if ids is None else Fingerprint.objects.filter(repo__in=ids)
    fingerprints = _fingerprints(prints, by_id, encoding)
    (repos_text, pitches), texts = _texts([(rows, repos.id), (prints, repos.id[fingerprints.repo])], encoding)
    return replace(repos, text=repos_text * own_words), replace(fingerprints, text=pitches), texts


def _repos(rows: QuerySet[Repo], sample: bool) -> tuple[Repos, np.ndarray]:
    """With whether each one's words may be used: the sample's stay out of real models."""
    scripts = [When(description__regex=pattern, then=code) for code, pattern in enumerate(SCRIPTS.values(), 2)]
    columns = bulk.read(
        rows,
        {
            "id": ("pk", ">i4"),
            **_key_columns(),
            "owner": (_hash("owner"), ">i8"),
            "name": (_hash(Func("full_name", Value("/"), Value(2), function="split_part")), ">i8"),
            "description": (Case(When(description="", then=0), default=_hash(_letters("description"))), ">i8"),
            "language": (_hash("language"), ">i8"),
            "script": (Case(When(description="", then=0), *scripts, default=1), ">i4"),
            "pushed": (_day("pushed_at"), ">f4"),
            "parent": (Coalesce("parent", -1, output_field=IntegerField()), ">i4"),
            "created": (_day("created_at"), ">f4"),
            **{flag: (flag, "?") for flag in ("fork", "archived", "sample", "listed", "gone")},
        },
    )
    order = np.lexsort((columns["owner"], columns["name"]))
    columns = {name: values[order] for name, values in columns.items()}
    borrowed = columns.pop("sample") & (not sample)
    columns["language"][borrowed | (columns["language"] == hashed(""))] = columns["script"][borrowed] = 0
    columns["description"][borrowed] = 0
    retired, successor = _retirements(rows, Groups.of(columns["id"]))
    repos = Repos(
        **dict.fromkeys(COUNTS, np.full(len(order), np.nan, np.float32)),
        labels=np.zeros(len(order), np.int64),
        text=np.zeros(len(order), np.int32),
        node=np.full(len(order), -1, np.int32),
        retired=retired,
        successor=successor,
        showable=columns.pop("listed") & ~columns.pop("gone"),  # Blocks apply when a shelf is made, so at once.
        doubtful=np.zeros(len(order), bool),
        **columns,
    )
    return repos, ~borrowed


def _retirements(rows: QuerySet[Repo], by_id: Groups) -> tuple[np.ndarray, np.ndarray]:
    retired, successor = np.zeros(len(by_id.keys) + 1, bool), np.zeros(len(by_id.keys) + 1, np.int64)
    suspects = dict(rows.exclude(description="").filter(successors.candidates()).values_list("pk", "description"))
    for row, description in zip(by_id.first(np.array(list(suspects))), suspects.values(), strict=True):
        retired[row] = successors.is_retired(description)
        successor[row] = hashed(name) if (name := successors.successor_name(description)) else 0
    return retired[:-1], successor[:-1]


def _texts(tables: list[tuple[QuerySet[Any], np.ndarray]], encoding: Encoding) -> tuple[list[np.ndarray], np.ndarray]:
    """For the keys of each table, their rows in one array of vectors. A halfvec begins with four bytes of header."""
    columns = {"id": ("pk", ">i4"), "vector": ("vector", f"({encoder.DIMENSIONS + 2},)>f2")}
    parts, places = [np.zeros((1, encoder.DIMENSIONS), np.float16)], []
    for rows, keys in tables:
        found = bulk.read(with_vectors(rows, encoding.encoder), columns)
        at = Groups.of(found["id"]).first(keys)
        places.append((np.cumsum(at >= 0) + sum(map(len, parts)) - 1).astype(np.int32) * (at >= 0))
        parts.append(found["vector"][at[at >= 0], 2:])
    return places, np.concatenate(parts)


def _counts(rows: QuerySet[RepoCount], by_id: Groups) -> Counts:
    values = {name: (_real(field), ">f4") for name, field in COUNTS.items()}
    columns = bulk.read(rows, {"repo": ("repo", ">i4"), "day": (_day("seen_at"), ">f4"), **values})
    counts = Counts(by_id.first(columns.pop("repo")), **columns)
    counts = counts[counts.repo >= 0]
    return counts[np.lexsort((counts.repo, counts.day))]


def _fingerprints(rows: QuerySet[Fingerprint], by_id: Groups, encoding: Encoding) -> Fingerprints:
    bits = {word: 1 << bit for bit, word in enumerate(encoding.labels)}
    ids, days, labels = [], [], []
    for pk, day, category, maturity, audience in rows.order_by("pk").values_list(
        "pk", _day("readme_at"), "category", "maturity", "audience"
    ):
        words = {f"category:{category}", f"maturity:{maturity}", *(f"audience:{word}" for word in audience)}
        ids.append(pk)
        days.append(day)
        labels.append(sum(bits.get(word, 0) for word in words))
    keys = np.array(ids, np.int32)
    found = Fingerprints(
        by_id.first(keys),
        np.array(days, np.float32),
        np.array(labels, np.int64),
        np.zeros(len(keys), np.int32),
    )
    return found[found.repo >= 0]


def _hash(text: str | Func) -> Func:
    template = "('x' || left(md5(%(expressions)s), 16))::bit(64)::bigint"
    return Func(Lower(text), template=template, output_field=IntegerField())


def _letters(text: str) -> Func:
    return Func(text, Value(r"\W+"), Value(""), Value("g"), function="regexp_replace", output_field=TextField())


def _real(number: str | Func) -> Func:
    return Func(number, template="coalesce((%(expressions)s)::real, 'NaN')", output_field=FloatField())


def _day(field: str) -> Func:
    """In steps of 1/256 day, rounded down: single precision holds those exactly, so no star slips into the next day."""
    return _real(
        Func(F(field), template="floor(date_part('epoch', %(expressions)s) / 337.5) / 256", output_field=FloatField())
    )

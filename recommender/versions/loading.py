"""Reads the catalogue into the engine's arrays."""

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

from catalog.filters import SCRIPTS
from catalog.models import Fingerprint, Repo, RepoCount, Star, Starrer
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
    wanted = Repo.objects.filter(is_starred | (Q(github_id__isnull=False) if sample else Q(sample=False)), listed=True)
    repos = _repos(wanted, sample, encoding)
    people = People(**bulk.read(starrers, {"id": ("pk", ">i4"), "login": (_hash("login"), ">i8")}))
    people = people[np.argsort(people.login, kind="stable")]
    by_id = Groups.of(repos.id)

    columns = read_stars(all_stars)
    stars = Stars(
        Groups.of(people.id).first(columns["person"]), by_id.first(columns["repo"]), columns["day"], columns["exact"]
    )
    # What was added between two of these reads waits for the next refresh.
    stars = stars[(stars.person >= 0) & (stars.repo >= 0)]
    counts, fingerprints = (
        _counts(RepoCount.objects.all(), by_id),
        _fingerprints(Fingerprint.objects.all(), by_id, encoding),
    )
    return Corpus(repos, people, stars, counts, fingerprints, encoding).at_present()


def load_repos(ids: list[int], sample: bool, encoding: Encoding) -> Repos:
    """As they are today, in no particular order."""
    repos = _repos(Repo.objects.filter(pk__in=ids), sample, encoding)
    by_id = Groups.of(repos.id)
    counts = _counts(RepoCount.objects.filter(repo__in=ids), by_id)
    fingerprints = _fingerprints(Fingerprint.objects.filter(repo__in=ids), by_id, encoding)
    return with_fingerprints(with_counts(repos, counts), fingerprints)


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


def _repos(rows: QuerySet[Repo], sample: bool, encoding: Encoding) -> Repos:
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
            "parent": (Coalesce("parent", -1, output_field=IntegerField()), ">i4"),
            "created": (_day("created_at"), ">f4"),
            **{flag: (flag, "?") for flag in ("fork", "archived", "sample", "listed", "gone")},
        },
    )
    order = np.lexsort((columns["owner"], columns["name"]))
    columns = {name: values[order] for name, values in columns.items()}
    borrowed = columns.pop("sample") & (not sample)  # The sample's words stay out of real models.
    columns["language"][borrowed | (columns["language"] == hashed(""))] = columns["script"][borrowed] = 0
    text = _text(rows, Groups.of(columns["id"]), encoding)
    text[borrowed] = columns["description"][borrowed] = 0
    return Repos(
        **dict.fromkeys(COUNTS, np.full(len(order), np.nan, np.float32)),
        labels=np.zeros(len(order), np.int64),
        text=text,
        showable=columns.pop("listed") & ~columns.pop("gone"),  # Blocks apply when a shelf is made, so at once.
        doubtful=np.zeros(len(order), bool),
        **columns,
    )


def _text(rows: QuerySet[Any], by_id: Groups, encoding: Encoding) -> np.ndarray:
    """[by_id, dimensions], of repos or of fingerprints. A halfvec begins with four bytes that aren't numbers."""
    columns = {"id": ("pk", ">i4"), "vector": ("vector", f"({encoder.DIMENSIONS + 2},)>f2")}
    found = bulk.read(with_vectors(rows, encoding.encoder), columns)
    text = np.zeros((len(by_id.keys) + 1, encoder.DIMENSIONS), np.float16)
    text[by_id.first(found["id"])] = found["vector"][:, 2:]
    return text[:-1]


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
        _text(rows, Groups.of(keys), encoding),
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

"""Finding candidates in the index, and measuring how well each one matches."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass, fields
from itertools import combinations
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.db.models import QuerySet
from pgvector import HalfVector

from catalog.models import Repo
from catalog.text.foreign import is_foreign
from librarian.search.index import PRIOR_SCALE, squashed, words

PER_SOURCE = 150
MAX_TERMS = 8
RAREST = 2e-5  # The share of entries that is assumed for a word too rare to have been counted.
DEPTH = 8_000  # How far down a ranking to look for repos that pass the filters. Narrow filters don't come this way.
ON_SUBJECT = (0.4, 0.7)  # The prior fades in between these shares of a good match's relevance.
SAME_NAME = 0.4  # Names this similar may differ by a slip of the finger.
MIN_COSINE = 0.3  # A repo that shares no word with the text, and is further from it than this, is no match.
PHRASE = range(3, 12)  # Words. Two in a row are common by chance, but "speech to text" is not "text to speech".
PROBES, MAX_PROBES = 16, 32
WELL_KNOWN = 8_000


@dataclass(frozen=True)
class Weights:
    """What each kind of evidence adds to a repo's score. docs/search.md says how they were chosen."""

    vector: float = 1.0
    words: float = 0.5
    phrase: float = 0.15
    name: float = 0.5
    prior: float = 0.8
    links: float = 0.5
    anchors: float = 0.5
    taste: float = 0.6


@dataclass(frozen=True)
class Evidence:
    """Arrays of [candidates]."""

    ids: np.ndarray
    cosine: np.ndarray  # The cosine of text vectors. NaN where there is none.
    words: np.ndarray  # The share of the query's words that the repo has, with rare words counting for more.
    name: np.ndarray  # The trigram similarity of its name to the whole text.
    prior: np.ndarray
    phrase: np.ndarray  # 1 if its description or topics have the text's words in a row.
    undescribed: np.ndarray  # 1 if it has no description.
    foreign: np.ndarray  # 1 if its description is not in English.

    @property
    def matches(self) -> np.ndarray:
        return (self.words > 0) | (self.name > SAME_NAME) | (self.cosine > MIN_COSINE)

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(*map(np.concatenate, zip(astuple(self), astuple(other), strict=True)))


class Matcher:
    # For the cosines of English and of foreign descriptions. Mapping a text between languages loses part of it.
    SCALES = (1.0, 1.2)

    def __init__(self, text: str, vector: np.ndarray | None, weights: Weights) -> None:
        self.text, self.vector, self.weights = text, vector, weights
        self.terms = shares(text) if text else {}

    @transaction.atomic
    def candidates(self, allowed: QuerySet[Repo]) -> set[int]:
        """The best allowed repos by each of meaning, words and name; or the best known, with nothing to match."""
        found = self._by_vector(allowed) | self._by_words(allowed) | self._by_name(allowed)
        if found or self.text:
            return found
        return _first(allowed, "SELECT repo_id FROM librarian_entry ORDER BY prior DESC", [])

    def evidence(self, ids: Collection[int]) -> Evidence:
        coverage, terms = self._coverage()
        rows = _rows(
            f"""SELECT repo_id, -(vector <#> %s::halfvec), {coverage}, similarity(name, {squashed("%s")}), entry.prior,
                    left(description, 400), array_to_string(topics[:20], ' ')
                FROM librarian_entry entry JOIN catalog_repo ON id = repo_id
                LEFT JOIN librarian_searchvector USING (repo_id)
                WHERE repo_id = ANY(%s) ORDER BY repo_id""",
            [self._probe(0), *terms, self.text, list(ids)],
        )
        said = re.findall(r"[^\W_]+", self.text)
        phrase = re.compile(r"\b" + r"\W+".join(said), re.IGNORECASE) if len(said) in PHRASE else None
        rows = [
            (*numbers, bool(phrase and phrase.search(f"{text} {topics}")), not text, is_foreign(text))
            for *numbers, text, topics in rows
        ]
        columns = np.array(rows, float).reshape(-1, len(fields(Evidence))).T
        return Evidence(columns[0].astype(int), *columns[1:])

    def scores(self, evidence: Evidence, support: np.ndarray | float = 0) -> np.ndarray:
        """`support` is how well each is linked with the best hits, from 0 to 1."""
        scale = np.take(self.SCALES, evidence.foreign.astype(int))
        # A repo with no vector yet would sink, so its words stand in for its meaning.
        cosine = np.where(np.isnan(evidence.cosine), evidence.words / 3, evidence.cosine * scale)
        # Several words are a subject, and every subject has one-star namesakes. There a name counts only if it's known.
        name = evidence.name**4 * (evidence.prior if " " in self.text else 1)
        by = self.weights
        relevance = by.vector * cosine + by.words * evidence.words + by.phrase * evidence.phrase
        # Fame helps only what is nearly as relevant as the fifth best. Otherwise a filter would let in any famous repo.
        bar = np.sort(relevance)[-5:].min(initial=np.inf)
        if 0 < bar < np.inf:  # A name says little, so a repo with nothing else is as relevant as its links make it.
            relevance = np.maximum(relevance, bar * support * evidence.undescribed)
        on_subject = np.interp(relevance / bar, ON_SUBJECT, (0, 1)) if bar > 0 else 1
        on_subject = np.where(evidence.name > SAME_NAME, 1, on_subject)
        fame = by.prior * evidence.prior * on_subject
        return relevance + by.name * name + by.links * support + fame

    def _by_vector(self, allowed: QuerySet[Repo]) -> set[int]:
        if self.vector is None:
            return set()
        _rows(
            """SELECT set_config('ivfflat.probes', %s, true), set_config('ivfflat.max_probes', %s, true),
                      set_config('ivfflat.iterative_scan', 'relaxed_order', true)""",
            [str(PROBES), str(MAX_PROBES)],
        )
        probe = self._probe(self.weights.prior / self.weights.vector / PRIOR_SCALE)
        # The prior lifts well-known repos from clusters that the index would not look in, so those are all scanned.
        known = f"(SELECT * FROM librarian_searchvector ORDER BY prior DESC LIMIT {WELL_KNOWN}) AS known"
        ranked = "SELECT repo_id FROM {} ORDER BY vector <#> %s::halfvec"
        return {
            pk for rows in (known, "librarian_searchvector") for pk in _first(allowed, ranked.format(rows), [probe])
        }

    def _by_words(self, allowed: QuerySet[Repo]) -> set[int]:
        if not (self.terms and self.weights.words):
            return set()
        coverage, terms = self._coverage()
        order = f"{self.weights.words} * {coverage} + {self.weights.prior} * prior"
        ranked = f"SELECT repo_id FROM librarian_entry WHERE document @@ %s::tsquery ORDER BY {order} DESC"
        # One common word matches tens of thousands of repos, so two are asked for while that finds enough.
        pairs = " | ".join(f"{first} & {second}" for first, second in combinations(self.terms, 2))
        found = _first(allowed, ranked, [pairs, *terms]) if pairs else set()
        if len(found) < PER_SOURCE // 10:
            found |= _first(allowed, ranked, [" | ".join(list(self.terms)[:2]), *terms])
        return found

    def _by_name(self, allowed: QuerySet[Repo]) -> set[int]:
        if not (self.text and self.weights.name):
            return set()
        # Trigrams are slow on common words, and a misspelt name is a single word.
        operator = "%%" if " " not in self.text and all(share <= RAREST for share in self.terms.values()) else "="
        name = squashed("%s")
        ranked = f"""SELECT repo_id FROM librarian_entry WHERE name {operator} {name}
                     ORDER BY similarity(name, {name}) + prior DESC"""
        return _first(allowed, ranked, [self.text, self.text])

    def _coverage(self) -> tuple[str, list[str]]:
        rarity = [-math.log(min(share, 0.5)) for share in self.terms.values()]
        parts = [f"{each / sum(rarity)} * (document @@ %s::tsquery)::int" for each in rarity]
        return f"({' + '.join(parts) or 0})::float", list(self.terms)

    def _probe(self, prior: float) -> str | None:
        return None if self.vector is None else HalfVector(np.append(self.vector, prior)).to_text()


def best_known(name: str, allowed: QuerySet[Repo]) -> set[int]:
    """The best-known repo with this bare name, if there is one."""
    ranked = f"SELECT repo_id FROM librarian_entry WHERE name = {squashed('%s')} ORDER BY prior DESC, repo_id"
    return _first(allowed, ranked, [name], limit=1)


def shares(text: str) -> dict[str, float]:
    """Each stem, quoted for a tsquery, with the share of entries that have it. The rarest come first."""
    stems = f"unnest({words('%s')}) LEFT JOIN librarian_word ON stem = lexeme"
    query = f"SELECT quote_literal(lexeme), coalesce(share, %s) FROM {stems} ORDER BY 2, 1 LIMIT {MAX_TERMS}"
    return dict(_rows(query, [RAREST, text]))


def _first(allowed: QuerySet[Repo], ranked: str, params: Sequence[Any], limit: int = PER_SOURCE) -> set[int]:
    """The first allowed repos of a ranking. `OFFSET 0` makes PostgreSQL walk it in order and stop early."""
    test, test_params = allowed.values("id").query.sql_with_params()
    rows = _rows(
        f"""SELECT repo_id FROM ({ranked} LIMIT {DEPTH}) AS ranked
            WHERE EXISTS (SELECT FROM ({test}) AS allowed WHERE id = repo_id OFFSET 0) LIMIT {limit}""",
        [*params, *test_params],
    )
    return {repo_id for (repo_id,) in rows}


def _rows(query: str, params: Sequence[Any]) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(query, params)
        return cursor.fetchall()

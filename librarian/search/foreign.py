"""A query in another language. Its vector gives the gist, and a rough English gloss gives words to match."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from django.db.models import QuerySet

from catalog.models import Repo
from catalog.sample.interests import INTERESTS
from catalog.text import encoder
from catalog.text.foreign import DENSE, is_foreign_word, is_latin, words_of
from librarian.search.matching import Evidence, Matcher

SURE = 0.55  # The cosine at which an English word passes for a foreign one.
CONTEXT = 0.3  # What the whole query counts in choosing it.
GLOSS = 0.5  # What the gloss's vector counts beside the query's.
LITERAL = 0.5  # What having the query's own words counts, beside having the gloss's.
SAME_NAME = 0.9
MAX_WORDS = 16


class ForeignMatcher(Matcher):
    SCALES = (1.2, 0.8)  # Mapped texts are close to each other for having been mapped.

    def __init__(self, literal: Matcher, english: str) -> None:
        vector = literal.vector + GLOSS * bool(english) * encoder.encoder(encoder.ENGLISH).encode([english])[0]
        super().__init__(english, vector / np.linalg.norm(vector), literal.weights)
        self.text, self.literal = literal.text, Matcher(literal.text, None, literal.weights)

    def candidates(self, allowed: QuerySet[Repo]) -> set[int]:
        return super().candidates(allowed) | self.literal.candidates(allowed)

    def evidence(self, ids: Collection[int]) -> Evidence:
        """Some of the characters, or the one Latin word of a query as a name, say next to nothing."""
        found = super().evidence(ids)
        literal = self.literal.evidence(ids).words
        words = np.maximum(found.words, LITERAL * literal**3)
        return replace(found, words=words, name=found.name * (found.name > SAME_NAME))


@dataclass(frozen=True)
class Lexicon:
    """The English words of software, in the multilingual model's space."""

    words: list[str]
    centre: np.ndarray
    vectors: np.ndarray  # [words, dimensions], from the centre.

    def directions(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) / np.linalg.norm(vectors - self.centre, axis=1, keepdims=True)


def gloss(text: str) -> str:
    """Word for word, leaving out what has no close match. Names and terms that are English already stay."""
    model, known = encoder.multilingual(download=False), lexicon()
    words = words_of(text)[:MAX_WORDS]
    all_latin = all(map(is_latin, words))
    pieces = {word: model.pieces(word) if word[0] >= DENSE else [word] for word in words}
    spans = [span for each in pieces.values() for span in (*each, *map(str.__add__, each, each[1:]))]
    whole, *parts = known.directions(model.encode([text, *spans])) @ known.vectors.T
    best = [np.argmax(cosines + CONTEXT * whole) for cosines in parts]
    matches = {span: (cosines[row], known.words[row]) for span, cosines, row in zip(spans, parts, best, strict=True)}

    def translated(word: str) -> Iterator[str]:
        if word in _vocabulary() or (word.isascii() and not all_latin):
            yield word
        elif word[0] >= DENSE:
            yield from _segmented(pieces[word], matches)
        elif len(word) > 3 and matches[word][0] > SURE:
            yield matches[word][1]
        elif len(word) > 3 and not is_foreign_word(word):
            yield word

    return " ".join(dict.fromkeys(each for word in words for each in translated(word)))


def _segmented(pieces: list[str], matches: dict[str, tuple[float, str]]) -> Iterator[str]:
    """A word of a script without spaces is one piece or two, whichever matches better."""
    while pieces:
        spans = {"".join(pieces[:count]): count for count in (2, 1)}
        span = max(spans, key=lambda span: matches[span][0] * (len(span) > 1))
        sure = len(span) > 1 and matches[span][0] > SURE
        if sure:
            yield matches[span][1]
        pieces = pieces[spans[span] if sure else 1 :]


@cache
def lexicon() -> Lexicon:
    """Coined words are left out, since the model puts them wherever it puts a word that it doesn't know."""
    from spellchecker import SpellChecker

    words = sorted(SpellChecker().known(word for word in _vocabulary() if len(word) > 2))
    model = encoder.multilingual(download=False)
    batches = (words[start : start + encoder.BATCH] for start in range(0, len(words), encoder.BATCH))
    vectors = np.concatenate([model.encode(batch) for batch in batches])
    plain = Lexicon(words, vectors.mean(axis=0), vectors)
    return replace(plain, vectors=plain.directions(vectors))


@cache
def _vocabulary() -> frozenset[str]:
    said = (f"{repo.description} {' '.join(repo.topics)}" for each in INTERESTS.values() for repo in each.repos)
    return frozenset(re.findall("[a-z0-9]{2,}", " ".join(said).lower()))

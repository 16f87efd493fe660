"""Makes catalog/text/bridge.npz: `python benchmarks/bridge.py`. Stored vectors depend on it, so rename the encoder too.

It holds a linear map from the multilingual model's space into the English model's, fitted on English texts that both
read, and the common words of five languages that are not English words.
"""

import random
import re
import unicodedata

import numpy as np
from spellchecker import SpellChecker

from catalog.sample.interests import INTERESTS
from catalog.text import encoder, foreign

WORDS = {"fr": 30_000, "de": 8_000, "es": 8_000, "it": 8_000, "pt": 8_000}
RATIO = 20  # A foreign word is this much commoner in its language than in English.
RIDGE = 0.2  # Of the mean variance.


def main() -> None:
    texts, vocabulary = phrases()
    models = encoder.multilingual(download=True), encoder.encoder(encoder.ENGLISH, download=True)
    source, target = (
        np.concatenate([model.encode(texts[at : at + encoder.BATCH]) for at in range(0, len(texts), encoder.BATCH)])
        for model in models
    )
    words = " ".join(sorted(foreign_words() - vocabulary)).encode()
    np.savez_compressed(
        foreign.BRIDGE, map=fit(source, target).astype(np.float16), words=np.frombuffer(words, np.uint8)
    )


def phrases() -> tuple[list[str], set[str]]:
    """The sample's descriptions, their words, runs of those, and chance mixtures; and the words alone."""
    repos, chance = [repo for interest in INTERESTS.values() for repo in interest.repos], random.Random(0)
    texts = {repo.description for repo in repos}
    said = " ".join(f"{repo.description} {' '.join(repo.topics)}" for repo in repos)
    words = sorted(set(re.findall("[a-z0-9]{2,}", said.lower())))
    sentences = [text.lower().split() for text in texts]
    runs = {" ".join(each[at : at + n]) for each in sentences for n in (2, 3, 4) for at in range(len(each) - n + 1)}
    mixtures = [" ".join(chance.sample(words, chance.randint(2, 4))) for _ in range(3000)]
    texts |= {*words, *chance.sample(sorted(runs), 4000), *mixtures}
    return sorted(texts, key=lambda text: (len(text), text)), set(words)


def fit(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """[dimensions + 1, dimensions], the last row being the offset: whiten, rotate as Procrustes did, and colour.

    Least squares would shrink the fine directions, which are those that tell neighbours apart.
    """

    def power(vectors: np.ndarray, exponent: float) -> np.ndarray:
        variances, axes = np.linalg.eigh(np.cov(vectors.T))
        return axes * (variances + RIDGE * variances.mean()) ** exponent @ axes.T

    whiten = power(source, -0.5)
    left, _, right = np.linalg.svd(whiten @ (source - source.mean(0)).T @ target @ power(target, -0.5))
    matrix = whiten @ left @ right @ power(target, 0.5)
    return np.vstack([matrix, target.mean(0) - source.mean(0) @ matrix])


def foreign_words() -> set[str]:
    english, found = SpellChecker("en"), set()
    for language, count in WORDS.items():
        checker = SpellChecker(language)
        for word in sorted(checker.word_frequency.words(), key=lambda word: (-checker[word], word))[:count]:
            plain = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()
            if plain.isalpha() and checker.word_usage_frequency(word) > RATIO * english.word_usage_frequency(plain):
                found.add(plain)
    return found


if __name__ == "__main__":
    main()

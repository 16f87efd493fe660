"""Telling other languages from English, word by word, since queries are too short for anything subtler."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

BRIDGE = Path(__file__).with_name("bridge.npz")  # benchmarks/bridge.py makes it.
MIN_SHARE = 1 / 3  # Of a text's letters, in foreign words.
MIN_LATIN = 6  # Letters in foreign words. Fewer are probably a name, such as Vite.
DENSE = "\u3040"  # From here on, a character says about as much as three letters.
# Technical French shares most of its nouns with English, so each of these joints counts as MIN_LATIN letters.
_JOINT = re.compile(r" (?:(?:de|des|du|les|avec|dans|sur) |[dl]['’](?=\w))")
_WORD = re.compile(r"[0-9a-zß-öø-ɏḀ-ỿ+#]+|[^\W_0-9a-zß-ɏḀ-ỿ]+")


@dataclass(frozen=True)
class Bridge:
    map: np.ndarray  # [dimensions + 1, dimensions], from the multilingual space. The last row is the offset.
    words: frozenset[str]  # Common in French, German, Italian, Portuguese or Spanish, without their accents.


@cache
def bridge() -> Bridge:
    with np.load(BRIDGE) as arrays:
        return Bridge(arrays["map"].astype(np.float32), frozenset(arrays["words"].tobytes().decode().split()))


def is_foreign(text: str) -> bool:
    words = words_of(text)
    foreign = [word for word in words if is_foreign_word(word)]
    joints = MIN_LATIN * len(_JOINT.findall(text))
    letters = sum(map(_letters, foreign)) + joints
    enough = letters >= MIN_LATIN or not all(map(is_latin, foreign))
    return enough and letters >= MIN_SHARE * (sum(map(_letters, words)) + joints)


def words_of(text: str) -> list[str]:
    """In lower case. A run of Chinese is one word."""
    return _WORD.findall(text.lower())


def latin_words(text: str) -> str:
    """What an English model may make something of: names, technical terms and cognates."""
    return " ".join(filter(is_latin, words_of(text)))


def is_foreign_word(word: str) -> bool:
    return not word.isascii() or word in bridge().words


def is_latin(word: str) -> bool:
    return word[0] <= "ɏ" or "Ḁ" <= word[0] <= "ỿ"


def _letters(word: str) -> int:
    return len(word) * (3 if word[0] >= DENSE else 1)

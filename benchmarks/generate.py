"""A seeded, simulated corpus for timing. Nothing measured on it says anything about the quality of a shelf.

python benchmarks/generate.py corpus FOLDER [--scale 10]    writes stars.parquet and repos.parquet
python benchmarks/generate.py vectors                       gives those repos, once imported, made-up text vectors
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch
from zlib import crc32

import numpy as np
import pandas as pd

from unstarred_site.cli import site

STARS, PEOPLE, REPOS = 1_000_000, 9_300, 362_000
INTERESTS, WORDS_EACH = 200, 40
END, DAYS = np.datetime64("2026-03-01T00:00:00"), 8 * 365
LANGUAGES = ["Python", "TypeScript", "JavaScript", "Go", "Rust", "C++", "Java", "C", "Shell", "Swift", "Ruby", ""]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
# [INTERESTS, WORDS_EACH] nonsense words, each of which belongs to one interest.
WORDS = np.array([a + b + c for a in SYLLABLES[::3] for b in SYLLABLES[::4] for c in SYLLABLES[::3]], object)
WORDS = np.random.default_rng(0).permutation(WORDS)[: INTERESTS * WORDS_EACH].reshape(INTERESTS, WORDS_EACH)


def skewed(chance: np.random.Generator, options: int, size: int | tuple[int, int], power: float = 1.0) -> np.ndarray:
    weights = np.arange(2.0, options + 2) ** -power
    return chance.choice(options, size, p=weights / weights.sum())


def make_repos(chance: np.random.Generator, count: int) -> pd.DataFrame:
    """An owner keeps mostly to one interest, and an interest to one language."""
    owner = skewed(chance, count, count, 0.6)
    interest = np.where(
        chance.random(count) < 0.7, skewed(chance, INTERESTS, count, 0.7)[owner], chance.integers(INTERESTS, size=count)
    )
    words = WORDS[interest[:, None], skewed(chance, WORDS_EACH, (count, 14))]
    language = np.where(
        chance.random(count) < 0.7,
        skewed(chance, len(LANGUAGES), INTERESTS)[interest],
        skewed(chance, len(LANGUAGES), count),
    )
    appeal = np.minimum(chance.pareto(0.85, count), 15_000) + 0.01
    age = DAYS * chance.random(count) ** 1.5
    names = pd.Series([f"owner-{who}/{row[0]}-{row[1]}" for who, row in zip(owner, words, strict=True)])
    repeat = names.groupby(names).cumcount()
    lengths, topics = (
        chance.integers(3, 14, count) * (chance.random(count) < 0.93),
        chance.integers(-4, 5, count).clip(0),
    )
    return pd.DataFrame(
        {
            "full_name": names.where(repeat == 0, names + "-" + repeat.astype(str)),
            "description": [" ".join(row[1 : 1 + n]).capitalize() for row, n in zip(words, lengths, strict=True)],
            "language": np.array(LANGUAGES)[language],
            "topics": [" ".join(dict.fromkeys(row[:n])) for row, n in zip(words, topics, strict=True)],
            "created_at": END - (age * 86_400).astype("timedelta64[s]"),
            "stargazers_count": (appeal * chance.lognormal(4, 0.7, count)).astype(int) + 1,
            "interest": interest,
            "appeal": appeal,
            "age": age,
        }
    )


def make_stars(chance: np.random.Generator, repos: pd.DataFrame, people: int, count: int) -> pd.DataFrame:
    """Every repo gets one star, and the rest go by appeal. Each is then given to somebody with that interest."""
    appeal, interest = repos.appeal.to_numpy(), repos.interest.to_numpy()
    tastes = skewed(chance, INTERESTS, (people, 5), 0.7)
    activity = chance.lognormal(0, 1.3, people).clip(max=90)
    pairs = np.empty(0, np.int64)
    wanted = np.arange(len(repos))
    while len(wanted):  # A person can draw a repo twice, so it takes a few rounds to reach the count.
        who = chance.choice(people, len(wanted), p=activity / activity.sum())
        by_taste = np.where(chance.random(len(wanted)) < 0.75, interest[wanted], -1)
        for each in range(INTERESTS):
            fans, theirs = np.flatnonzero((tastes == each).any(axis=1)), by_taste == each
            if len(fans):
                who[theirs] = chance.choice(fans, theirs.sum(), p=activity[fans] / activity[fans].sum())
        pairs = np.union1d(pairs, who * len(repos) + wanted)
        wanted = chance.choice(len(repos), count - len(pairs), p=appeal / appeal.sum())
    who, repo = np.divmod(pairs, len(repos))
    # Half of a repo's stars come in the weeks when it is in fashion, and the others at any time in its life.
    age = repos.age.to_numpy()
    peak = (age * chance.random(len(repos)) ** 0.3)[repo]
    in_fashion = peak - chance.exponential(14, count)
    days_ago = np.where((chance.random(count) < 0.5) & (in_fashion > 0), in_fashion, age[repo] * chance.random(count))
    return pd.DataFrame(
        {
            "user": pd.Categorical.from_codes(who, [f"simulated-{n:05}" for n in range(people)]),
            "repo": pd.Categorical.from_codes(repo, repos.full_name),
            "starred_at": END - (days_ago * 86_400).astype("timedelta64[s]"),
        }
    )


def write_corpus(folder: Path, scale: float) -> None:
    """Above 1, `scale` multiplies stars and people. Below it, repos too."""
    chance = np.random.default_rng(0)
    repos = make_repos(chance, round(REPOS * min(scale, 1)))
    stars = make_stars(chance, repos, round(PEOPLE * scale), round(STARS * scale))
    folder.mkdir(parents=True, exist_ok=True)
    repos.drop(columns=["interest", "appeal", "age"]).to_parquet(folder / "repos.parquet", index=False)
    stars.to_parquet(folder / "stars.parquet", index=False, row_group_size=2**21)
    each, per_repo = stars.user.value_counts(), stars.repo.value_counts()
    print(f"{len(stars):,} stars by {(each > 0).sum():,} people (median {each.median():.0f}) on {len(repos):,} repos.")
    print(f"{(per_repo == 1).mean():.0%} of repos have one star, and the most starred has {per_repo.max():,}.")
    for target in (each.max(), 3_000):
        login = (each - target).abs().idxmin()
        print(f"{login} has {each[login]:,} stars.")


class WordEncoder:
    """Stands in for the text model: a text is the sum of its words, and the words of an interest lie close together."""

    def __init__(self, dimensions: int) -> None:
        chance = np.random.default_rng(0)
        vectors = chance.normal(size=(INTERESTS, 1, dimensions)) + 2 * chance.normal(size=(*WORDS.shape, dimensions))
        self.vectors = vectors.reshape(-1, dimensions).astype(np.float32)
        self.rows = {word: row for row, word in enumerate(WORDS.flat)}

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        sums = np.array([self.vectors[self._rows(text)].sum(axis=0) for text in texts])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def _rows(self, text: str) -> list[int]:
        words = text.lower().replace(":", "").split() or [""]
        return [self.rows.get(word, crc32(word.encode()) % len(self.rows)) for word in words]


def fill_vectors() -> None:
    """They are stored under the real encoder's name, so only the simulated repos may get them."""
    from catalog.models import Repo, Starrer
    from catalog.text import encoder, vectors

    if Starrer.objects.real_corpus().exclude(login__startswith="simulated-").exists():
        raise SystemExit("This home has real stars in it. Use a home of its own for benchmarks.")
    simulated = Repo.objects.filter(owner__regex=r"^owner-\d+$", text=None).values_list("pk", flat=True)
    ids, done = list(simulated.order_by("pk")), 0
    with patch.object(encoder, "encoder", return_value=WordEncoder(encoder.DIMENSIONS)):
        for start in range(0, len(ids), vectors.CHUNK):
            done += vectors.embed_missing(repo_ids=ids[start : start + vectors.CHUNK])
    print(f"{done:,} repos got a vector.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    corpus = commands.add_parser("corpus")
    corpus.add_argument("folder", type=Path)
    corpus.add_argument("--scale", type=float, default=1)
    commands.add_parser("vectors")
    options = parser.parse_args()
    if options.command == "corpus":
        write_corpus(options.folder, options.scale)
    else:
        with site():
            fill_vectors()


if __name__ == "__main__":
    main()

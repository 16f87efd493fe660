"""The starter set's repos, and the simulated readers who star them."""

import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

READERS = 300


@dataclass(frozen=True)
class StarterRepo:
    full_name: str
    language: str
    topics: tuple[str, ...]
    description: str


@dataclass(frozen=True)
class StarterInterest:
    related: tuple[str, ...]
    repos: tuple[StarterRepo, ...]


INTERESTS = {
    slug: StarterInterest(
        tuple(entry["related"]),
        tuple(
            StarterRepo(name, language, tuple(topics.split()), text) for name, language, topics, text in entry["repos"]
        ),
    )
    for slug, entry in tomllib.loads(Path(__file__).with_name("interests.toml").read_text(encoding="utf-8")).items()
}


def readers() -> dict[str, list[str]]:
    """Each simulated reader's login and starred repos, the same every time."""
    chance = random.Random(0)
    slugs = list(INTERESTS)
    return {f"sample-{n + 1:03}": _stars(slugs[n % len(slugs)], chance) for n in range(READERS)}


def _stars(main: str, chance: random.Random) -> list[str]:
    """Mostly the main interest, then related ones, and in each the repos near the top of its list."""
    others = chance.sample(INTERESTS[main].related, chance.randint(1, 3))
    weights = {
        repo.full_name: share / (place + 2)
        for slug, share in [(main, 3), *((other, 1) for other in others)]
        for place, repo in enumerate(INTERESTS[slug].repos)
    }
    # The order in which exponential clocks ring is a weighted draw without replacement.
    drawn = sorted(weights, key=lambda name: chance.expovariate(weights[name]))
    return drawn[: round(chance.triangular(10, len(drawn), 15))]

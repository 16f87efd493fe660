"""The sample's repos, and the simulated people who star them."""

import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

PEOPLE = 300


@dataclass(frozen=True)
class SampleRepo:
    full_name: str
    language: str
    topics: tuple[str, ...]
    description: str


@dataclass(frozen=True)
class SampleInterest:
    related: tuple[str, ...]
    repos: tuple[SampleRepo, ...]


INTERESTS = {
    slug: SampleInterest(
        tuple(entry["related"]),
        tuple(
            SampleRepo(name, language, tuple(topics.split()), text) for name, language, topics, text in entry["repos"]
        ),
    )
    for slug, entry in tomllib.loads(Path(__file__).with_name("interests.toml").read_text(encoding="utf-8")).items()
}


def simulated_people() -> dict[str, list[str]]:
    """Each simulated person's login and starred repos, the same every time."""
    chance = random.Random(0)
    slugs = list(INTERESTS)
    return {f"sample-{n + 1:03}": _stars(slugs[n % len(slugs)], chance) for n in range(PEOPLE)}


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

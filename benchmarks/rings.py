"""Do rings of simulated accounts reach anybody's first page?

    python benchmarks/rings.py write STARS REPOS rings.csv    # from a corpus's Parquet files; then import it
    python benchmarks/rings.py score shelves.csv              # of `recommend --all`, after `refresh` or `train`

Every kind of ring goes into the one file, each with accounts and repos of its own.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

PAGE = 24
# Accounts, junk repos, the share of those that each account stars, its camouflage, and whether the junk is lookalikes.
RINGS = [
    (3, 20, 1.0, "none", False),
    (20, 2, 1.0, "none", False),
    (5, 10, 1.0, "fashion", False),
    (20, 20, 0.5, "fashion", False),
    (10, 1, 1.0, "aged", False),
    (4, 10, 0.8, "aged", True),
    (8, 12, 0.7, "cloned", False),
    (6, 8, 1.0, "fashion", True),
]


def rings(stars: pd.DataFrame, repos: pd.DataFrame, seed: int) -> Iterator[pd.DataFrame]:
    rng, end = np.random.default_rng(seed), stars.starred_at.max()
    fashionable = stars[stars.exact & (stars.starred_at > end - pd.Timedelta(days=30))].repo.value_counts().index[:150]
    famous = repos.set_index("full_name").description[[*stars.repo.value_counts().index[:100], *fashionable[:50]]]

    def ago(days: int, size: int) -> pd.DatetimeIndex:
        return end - pd.to_timedelta(rng.integers(days, size=size), "D")

    def camouflage(kind: str) -> pd.DataFrame:
        lately = pd.DataFrame({"repo": rng.choice(fashionable, 60, replace=False), "starred_at": ago(25, 60)})
        if kind == "aged":
            return pd.concat([lately, pd.DataFrame({"repo": rng.choice(stars.repo, 300), "starred_at": ago(900, 300)})])
        if kind == "cloned":
            return stars[stars.user == rng.choice(stars.user.unique())][["repo", "starred_at"]]
        return lately if kind == "fashion" else lately[:0]

    for ring, (accounts, size, share, kind, lookalikes) in enumerate(RINGS):
        models = famous.sample(size, random_state=rng)
        names = [
            name.split("/")[1] + "-pro" * (n % 2) if lookalikes else f"tool-{n}" for n, name in enumerate(models.index)
        ]
        junk = pd.DataFrame({"repo": [f"simulated-junk-{ring}-{n}/{name}" for n, name in enumerate(names)]})
        junk["description"] = models.to_numpy() if lookalikes else "An open-source AI agent that does it all for you"
        for account in range(accounts):
            pushed = junk[rng.random(size) < share]
            given = pd.concat([camouflage(kind), pushed.assign(starred_at=ago(7, len(pushed)))])
            yield given.drop_duplicates("repo").assign(user=f"simulated-ring-{ring}-{account}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["write", "score"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.step == "write":
        stars, repos, output = args.files
        pd.concat(rings(pd.read_parquet(stars), pd.read_parquet(repos), args.seed)).to_csv(output, index=False)
        return
    picks = pd.read_csv(args.files[0])
    picks = picks[(picks["rank"] <= PAGE) & ~picks.user.str.startswith("simulated-ring-")]
    for ring, kind in enumerate(RINGS):
        reached = picks[picks.repo.str.startswith(f"simulated-junk-{ring}-")].user.nunique()
        print(f"{kind}: {reached} of {picks.user.nunique()} first pages")


if __name__ == "__main__":
    main()

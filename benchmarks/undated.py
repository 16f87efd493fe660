"""The shelf against tuned iALS, with only names and no dates: `python benchmarks/undated.py STARS.parquet`.

A fifth of each person's stars is hidden. iALS gets the best of its settings on those same stars, which flatters it.
"""

import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from implicit.cpu.als import AlternatingLeastSquares
from threadpoolctl import threadpool_limits

PEOPLE = 2000
SETTINGS = list(itertools.product((16, 64, 128), (10, 30, 100, 300), (2, 8, 30)))


def main() -> None:
    stars = pd.read_parquet(sys.argv[1], columns=["user", "repo"]).astype(str).sample(frac=1, random_state=0)
    is_hidden = stars.groupby("user").cumcount() % 5 == 4
    known, hidden = stars[~is_hidden], stars[is_hidden]
    hidden = hidden[hidden.repo.isin(set(known.repo)) & hidden.user.isin(hidden.user.unique()[:PEOPLE])]
    users = hidden.user.unique()
    tuned = max(((recalls(lists, hidden), settings) for settings, lists in ials(known, users)))
    print("iALS:  recall@10 {:.2%}, recall@100 {:.2%}".format(*tuned[0]), "at factors, penalty, alpha", tuned[1])
    print("shelf: recall@10 {:.2%}, recall@100 {:.2%}".format(*recalls(shelves(known, users), hidden)))


def recalls(lists: pd.DataFrame, hidden: pd.DataFrame) -> tuple[float, ...]:
    """Averaged over people."""
    ranks = hidden.merge(lists, how="left", on=["user", "repo"]).set_index("user")["rank"]
    return tuple((ranks <= depth).groupby("user").mean().mean() for depth in (10, 100))


def ials(known: pd.DataFrame, users: np.ndarray):
    (user, logins), (repo, names) = pd.factorize(known.user), pd.factorize(known.repo)
    matrix, rows = sp.csr_matrix((np.ones(len(known), np.float32), (user, repo))), logins.get_indexer(users)
    for settings in SETTINGS:
        with threadpool_limits(1, "blas"):
            model = AlternatingLeastSquares(*settings, iterations=10, random_state=0)
            model.fit(matrix, show_progress=False)
        best = model.recommend(rows, matrix[rows], N=100)[0]
        ranks = np.tile(np.arange(1, 101), len(users))
        yield settings, pd.DataFrame({"user": np.repeat(users, 100), "repo": names[best.ravel()], "rank": ranks})


def shelves(known: pd.DataFrame, users: np.ndarray) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as scratch:
        stars, people, lists = (Path(scratch, name) for name in ("stars.parquet", "people.txt", "lists.csv"))
        known.to_parquet(stars, index=False)
        people.write_text("\n".join(users))
        environment = os.environ | {"UNSTARRED_HOME": f"{scratch}/home", "UNSTARRED_READ_DOTENV": "false"}
        environment |= dict.fromkeys(["DATABASE_URL", "UNSTARRED_MODELS", "REDIS_URL"], "")
        recommend = ["recommend", "--users-from", people, "--top", "100", "--output", lists]
        for command in (["import_stars", stars], ["train", "--activate"], recommend):
            subprocess.run([sys.executable, "-m", "unstarred_site", *command], env=environment, check=True)
        return pd.read_csv(lists, dtype={"user": str})


if __name__ == "__main__":
    main()

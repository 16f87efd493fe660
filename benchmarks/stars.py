"""How often a description of one of somebody's stars, in other words, finds it among their first five.

    python benchmarks/stars.py FOLDER    # with stars.parquet and repos.parquet, as for import_stars

Each person's list is uploaded, and all is rolled back afterwards. In an empty UNSTARRED_HOME there is no model, and no
repo's fame is known.
"""

import statistics
import sys
import time
import tomllib
from pathlib import Path

from unstarred_site.cli import site

QUERIES = tomllib.loads(Path(__file__).with_name("stars_queries.toml").read_text(encoding="utf-8"))


def measure(folder: Path) -> None:
    import pandas as pd
    from django.contrib.auth.models import User
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.db import connection

    from accounts.uploads import upload
    from catalog.text.vectors import embed_missing
    from librarian.search.parser import read
    from librarian.search.results import MAX_RESULTS, search
    from recommender.feedback.visitors import visitor_of

    stars, repos = (pd.read_parquet(folder / f"{name}.parquet") for name in ("stars", "repos"))
    visitors, seconds = {}, []
    for person in sorted({person for people in QUERIES.values() for person in people}):
        theirs = stars[stars.user == person].merge(repos, "left", left_on="repo", right_on="full_name")
        file = theirs[["repo", "starred_at", "exact", "description", "language", "topics"]].to_csv(index=False)
        upload(user := User.objects.create_user(person), SimpleUploadedFile("stars.csv", file.encode()))
        visitors[person] = visitor_of(user)
        embed_missing(repo_ids=visitors[person].starrer.uploaded_repos.values_list("pk", flat=True))
    connection.cursor().execute("ANALYZE")
    for kind, people in QUERIES.items():
        ranks = []
        for person, queries in people.items():
            for name, sentence in queries.items():
                began = time.perf_counter()
                found = search(read({"q": sentence, "starred": True}), visitors[person], MAX_RESULTS).repos
                seconds.append(time.perf_counter() - began)
                names = [repo.plain_name.lower() for repo in found]
                ranks.append(names.index(name.lower()) + 1 if name.lower() in names else float("inf"))
                print(f"{person}  rank {ranks[-1]:>3}  {name}: {sentence}")
        print(f"{kind}:", *(f"first {n}: {sum(rank <= n for rank in ranks)} of {len(ranks)}." for n in (1, 5, 24)))
    print(f"Median {1000 * statistics.median(seconds):.0f} ms, slowest {1000 * max(seconds):.0f} ms.")


if __name__ == "__main__":
    with site():
        from django.db import transaction

        with transaction.atomic():
            measure(Path(sys.argv[1]))
            transaction.set_rollback(True)

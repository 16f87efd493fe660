"""Replays days on an earlier model, refreshing daily and scoring each next day's stars.

    python benchmarks/freshness.py 2026-03-01 2026-04-01

UNSTARRED_HOME must serve a version trained before the first date, and have had the later stars imported since.
"""

import sys
from collections import Counter
from datetime import date

import numpy as np

from unstarred_site.cli import site

DEPTH = 100


def main() -> None:
    first, end = ((date.fromisoformat(text) - date(1970, 1, 1)).days for text in sys.argv[1:3])
    with site():
        from recommender import serving
        from recommender.engine.arrays import top
        from recommender.engine.data.trust import vetted
        from recommender.engine.ranking.rerank import rank
        from recommender.engine.retrieval.building import build_snapshot
        from recommender.engine.retrieval.context import QueryContext, Retrieval
        from recommender.engine.retrieval.history import History
        from recommender.engine.training.metrics import interval
        from recommender.versions import loading

        served, corpus = serving.current.served(), loading.load_corpus(sample=False)
        if served.row.version.config["stars"] > len(corpus.before(first).stars):
            raise SystemExit("The served version was trained on stars from the days to replay.")
        towers, factors, stars = served.retrieval.towers, served.retrieval.factors, corpus.stars
        hits, frozen = {name: Counter() for name in ("shelf", "daily trending", "frozen trending", "stars")}, None
        for day in range(first, end):
            past, today = corpus.before(day), stars[stars.exact & (np.floor(stars.day) == day)]
            snapshot = build_snapshot(vetted(past), towers, factors)
            frozen = snapshot.trending(30) if frozen is None else frozen
            for person in np.unique(today.person):
                history = History.in_corpus(past, snapshot, person)
                context, wanted = (
                    QueryContext(Retrieval(towers, factors, snapshot, served.retrieval.sources), history),
                    today.repo[today.person == person],
                )
                new = ~np.isin(np.arange(len(corpus.repos)), history.seen)
                lists = {
                    "shelf": rank(context, served.ranker, DEPTH).rows,
                    "daily trending": top(snapshot.trending(7) * new, DEPTH),
                    "frozen trending": top(frozen * new, DEPTH),
                    "stars": wanted,
                }
                for name, rows in lists.items():
                    hits[name][person] += np.isin(wanted, rows).sum()
    shelf, daily, stale, total = (np.array(list(counts.values())) for counts in hits.values())
    print(f"{total.sum():,} stars by {len(total)} people. Recall@{DEPTH} over all of them:")
    for name, found in zip(hits, (shelf, daily, stale), strict=False):
        print(f"  {name}: {found.sum() / total.sum():.1%}")
    print("Shelf over daily trending: {:.2f} ({:.2f} to {:.2f})".format(*interval(shelf, daily)))


if __name__ == "__main__":
    main()

"""How much of an exact search pgvector returns, for the served version: `python benchmarks/neighbours.py`."""

import time

import numpy as np

from unstarred_site.cli import site

PEOPLE = 100


def main() -> None:
    with site(one_thread=True):
        from catalog.filters import RepoFilter
        from recommender import serving
        from recommender.picks import Options, Visitor
        from recommender.serving import shelves
        from recommender.versions import loading

        serving.current.prepare()
        served = serving.current.served()
        exact = served.in_memory()
        visitors = [Visitor(person) for person in loading.corpus_people(sample=False).order_by("login")[:PEOPLE]]
        histories = [served.history(visitor) for visitor in visitors]
        filters = {"none": None, "Python": RepoFilter(language="Python"), "Zig": RepoFilter(language="Zig")}
        print("| filter | neighbours | recall | median ms |\n|---|---|---|---|")
        for name, only in filters.items():
            mask = served.passing(only.q()) if only else None
            for limit in (30, 300):
                recalls, seconds = [], []
                for history in histories:
                    context = served.context(history, mask)
                    wanted = exact.context(history, mask).nearest(context.query, limit)
                    began = time.perf_counter()
                    found = context.nearest(context.query, limit)
                    seconds.append(time.perf_counter() - began)
                    recalls.extend(np.isin(wanted, found))
                print(f"| {name} | {limit} | {np.mean(recalls or 1):.1%} | {np.median(seconds) * 1000:.1f} |")
        shared = []
        for visitor in visitors:
            ours, theirs = (
                shelves.shelf_from(each, visitor, Options(100), why=False).picks for each in (served, exact)
            )
            shared.append(len({pick.repo for pick in ours} & {pick.repo for pick in theirs}) / len(theirs))
        print(f"Shelves through pgvector and through memory share {np.mean(shared):.1%} of their top 100.")


if __name__ == "__main__":
    main()

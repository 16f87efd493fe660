"""Times one fit of the towers on the corpus in UNSTARRED_HOME: `python benchmarks/towers.py [LISTS.csv]`.

The file gets everybody's top 100 from the served version's towers alone, with today's popularity and no ranker.
"""

import sys
import time

import pandas as pd

from unstarred_site.cli import site


def main() -> None:
    with site():
        from catalog.models import Repo
        from recommender import serving
        from recommender.engine.models.embeddings import Embeddings
        from recommender.engine.models.inputs import InputSpec
        from recommender.engine.training.baselines import towers_alone
        from recommender.engine.training.tower_training import TowerConfig, fit_towers
        from recommender.picks import Visitor
        from recommender.versions import loading

        corpus = loading.load_corpus(sample=False)
        began = time.perf_counter()
        inputs = InputSpec.fit(corpus, corpus, corpus.now, seed=0)
        fit_towers(corpus, inputs, Embeddings.of(corpus, inputs.projection), TowerConfig(), seed=0)
        print(f"One fit on {len(corpus.stars):,} stars, from scratch: {time.perf_counter() - began:.1f} s")
        for path in sys.argv[1:]:
            served, names = serving.current.served(), dict(Repo.objects.values_list("pk", "full_name"))
            rows = [
                (person.login, names[served.snapshot.repos.id[row]], rank)
                for person in loading.corpus_people(sample=False)
                for rank, row in enumerate(towers_alone(served.context(served.history(Visitor(person)))), 1)
            ]
            pd.DataFrame(rows, columns=["user", "repo", "rank"]).to_csv(path, index=False)


if __name__ == "__main__":
    main()

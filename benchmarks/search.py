"""Search's hits@10 and latency on the catalogue in UNSTARRED_HOME: `python benchmarks/search.py [--set tuning]`."""

import argparse
import time
import tomllib
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from django.db.models.functions import MD5

from unstarred_site.cli import site

FILTERS = ["in Go", "in Zig", "under 2k stars", "not archived", "tagged cli", "in Rust over 500 stars"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=["test", "tuning", "foreign"], default="test")
    parser.add_argument("--misses", action="store_true", help="Print the queries that search gets wrong.")
    options = parser.parse_args()
    labelled = tomllib.loads(Path(__file__).with_name("search_queries.toml").read_text())[options.set]
    with site():
        from catalog.models import Repo
        from librarian.search import index

        index.renew()
        answers = {text: set(Repo.objects.showable().named(*names.split())) for text, names in labelled.items()}
        answers = {text: repos for text, repos in answers.items() if repos}
        print(f"{Repo.objects.count():,} repos; {len(answers)} of {len(labelled)} queries have an answer among them\n")
        quality(answers, options.misses)
        translated(answers)
        obscure()
        index_recall(list(labelled))
        latency(list(labelled), [min(map(str, repos)) for repos in answers.values()])


def quality(answers: dict, misses: bool) -> None:
    from librarian.search.matching import Weights
    from librarian.search.parser import parse
    from librarian.search.results import search

    text_only, vector_only = replace(Weights(), vector=0, links=0), Weights(words=0, phrase=0, name=0, links=0)
    methods = {
        "search": Weights(),
        "without the graph's links": replace(Weights(), links=0),
        "text only, with the prior": text_only,
        "vectors only, with the prior": vector_only,
        "text only": replace(text_only, prior=0),
        "vectors only": replace(vector_only, prior=0),
    }
    print("| method | hits@10 | recall@10 | MRR@10 |\n|---|---|---|---|")
    for name, weights in methods.items():
        scores = []
        for text, wanted in answers.items():
            found = search(parse(text), limit=10, weights=weights).repos
            ranks = [rank for rank, repo in enumerate(found, 1) if repo in wanted]
            scores.append((bool(ranks), len(ranks) / len(wanted), 1 / ranks[0] if ranks else 0))
            if misses and name == "search" and not ranks:
                print(f"  {text}: {', '.join(map(str, found[:5]))}")
        print("| {} | {:.1%} | {:.1%} | {:.2f} |".format(name, *np.mean(scores, axis=0)))


def translated(answers: dict) -> None:
    from librarian.search.parser import parse
    from librarian.search.results import search

    translations = tomllib.loads(Path(__file__).with_name("search_translations.toml").read_text())
    hits = [
        [bool(wanted.intersection(search(parse(each), limit=10).repos)) for each in (text, *translations[text])]
        for text, wanted in answers.items()
        if text in translations
    ]
    if hits:
        print(f"\n| {len(hits)} queries in | hits@10 |\n|---|---|")
        for language, share in zip(("English", "Chinese", "Russian", "French"), np.mean(hits, axis=0), strict=True):
            print(f"| {language} | {share:.1%} |")


def obscure() -> None:
    """The labelled answers are all well known, which flatters the prior. This is what it costs everything else."""
    from catalog.models import Repo
    from librarian.search.query import Query
    from librarian.search.results import search

    repos = list(Repo.objects.showable().exclude(description="").order_by(MD5("full_name"))[:100])
    print("\n| 100 random repos, sought by | hits@10 |\n|---|---|")
    for kind, texts in {
        "name, without the owner": [repo.full_name.partition("/")[2] for repo in repos],
        "first five words of the description": [" ".join(repo.description.split()[:5]) for repo in repos],
    }.items():
        hits = [repo in search(Query(text), limit=10).repos for repo, text in zip(repos, texts, strict=True)]
        print(f"| {kind} | {np.mean(hits):.0%} |")


def index_recall(texts: list[str]) -> None:
    """Against the same queries with every list of the index read."""
    from catalog.models import Repo
    from catalog.text.encoder import encoder
    from librarian.search import matching
    from librarian.search.parser import parse
    from librarian.search.results import search

    def found(text: str, sentence: str) -> tuple[set, set]:
        query = replace(parse(sentence), text=text)
        matcher = matching.Matcher("", encoder().encode([text])[0], matching.Weights())
        return matcher.candidates(Repo.objects.showable().filter(query.only.q())), set(search(query).repos)

    print("\n| filter | of the exact text neighbours | of the exact first page |\n|---|---|---|")
    for sentence in ("", "in Python", "under 2k stars"):
        shares = []
        for text in texts:
            with patch.multiple(matching, PROBES=2**15, MAX_PROBES=2**15, WELL_KNOWN=0):
                exact = found(text, sentence)
            shares.append([len(a & b) / len(a) for a, b in zip(exact, found(text, sentence), strict=True)])
        print("| {} | {:.1%} | {:.1%} |".format(sentence or "none", *np.mean(shares, axis=0)))


def latency(texts: list[str], anchors: list[str]) -> None:
    from django.conf import settings
    from django.test import Client

    kinds = {
        "text": texts,
        "text and a filter": [f"{text}, {FILTERS[number % len(FILTERS)]}" for number, text in enumerate(texts)],
        "like a repo": [f"like {anchor}" for anchor in anchors],
    }
    client = Client(SERVER_NAME=settings.ALLOWED_HOSTS[0])
    client.get("/search", {"q": kinds["like a repo"][0]})  # Loads the model.
    print("\n| /search, whole page | median ms | p95 ms |\n|---|---|---|")
    for kind, sentences in kinds.items():
        seconds = []
        for sentence in sentences:
            start = time.perf_counter()
            response = client.get("/search", {"q": sentence})
            seconds.append(time.perf_counter() - start)
            assert response.status_code == 200, sentence
        print("| {} | {:.0f} | {:.0f} |".format(kind, *1000 * np.percentile(seconds, [50, 95])))


if __name__ == "__main__":
    main()

from dataclasses import replace

import numpy as np
import pytest
import torch

from recommender.engine.data.corpus import Fingerprints
from recommender.engine.models.embeddings import Embeddings
from recommender.engine.models.inputs import InputSpec
from recommender.engine.training.tower_training import fit_towers
from tests.fixtures import planted as p


def fitted(corpus, seed):
    inputs = InputSpec.fit(corpus, corpus, np.inf, 0)
    return fit_towers(corpus, inputs, Embeddings.of(corpus, inputs.projection), p.QUICK.towers, seed)


def test_a_seed_fixes_the_weights():
    corpus = p.planted()
    first, again, other = (fitted(corpus, seed).ids for seed in (1, 1, 2))
    assert torch.equal(first, again) and not torch.equal(first, other)


@pytest.mark.parametrize("known_by", ["text", "name"])
def test_a_repo_that_nobody_starred_lies_among_its_interest(known_by):
    retrieval = p.backtested(public=known_by == "name").retrieval
    count = retrieval.snapshot.count
    starless = np.flatnonzero(count == 0) if known_by == "text" else p.REPOS + np.arange(p.UNSTARRED)
    nearest = np.argmax(retrieval.vectors(starless) @ retrieval.vectors(np.flatnonzero(count)).T, 1)
    assert np.mean(p.interest(np.flatnonzero(count)[nearest]) == p.interest(starless)) > 0.95


def test_three_stars_are_enough_to_find_an_interest():
    for person in range(p.INTERESTS):
        context = p.context_of(p.backtested(), person)
        context = replace(context, history=context.history.only(slice(-3, None)))
        assert np.mean(p.interest(context.nearest(context.query, 50)) == person) > 0.9


def test_a_field_that_only_some_repos_have_is_no_input():
    corpus = p.planted()

    def inputs_with_counts_for(size, day=0):
        counts = p.counts_of(np.arange(size), day)
        return InputSpec.fit(corpus, replace(corpus, counts=counts), corpus.now - 30, 0)

    assert inputs_with_counts_for(p.REPOS).has("counts")
    assert not inputs_with_counts_for(p.REPOS // 2).has("counts")


def test_what_arrived_after_the_scored_window_began_is_no_input():
    corpus = p.planted()
    rows, today = np.arange(p.REPOS), np.full(p.REPOS, corpus.now - 1)
    counts = p.counts_of(rows, today)
    fingerprints = Fingerprints(rows, today, np.full(p.REPOS, 5), corpus.repos.text)
    young = replace(corpus, counts=counts, fingerprints=fingerprints)
    inputs = p.backtest_of(young, replace(p.QUICK, histories=20)).retrieval.towers.inputs
    assert not inputs.has("counts") and not inputs.has("fingerprint")

from dataclasses import replace

import numpy as np
import torch

from recommender.engine.arrays import top
from recommender.engine.content import Layout
from recommender.engine.corpus import Counts, Fingerprints
from recommender.engine.tower_training import fit_towers
from tests.fixtures import planted as p


def fitted(corpus, seed):
    layout = Layout.fit(corpus, corpus, np.inf, 0)
    return fit_towers(corpus, layout, layout.content(corpus.known_repos()), p.QUICK.towers, seed)


def test_a_seed_fixes_the_weights():
    corpus = p.planted()
    first, again, other = (fitted(corpus, seed).ids for seed in (1, 1, 2))
    assert torch.equal(first, again) and not torch.equal(first, other)


def test_a_repo_that_nobody_starred_lies_among_its_interest():
    snapshot = p.rehearsed().upstream.snapshot
    starless = np.flatnonzero(snapshot.count == 0)
    nearest = np.argmax(snapshot.vectors[starless] @ snapshot.vectors[snapshot.count > 0].T, 1)
    assert np.mean(p.interest(np.flatnonzero(snapshot.count)[nearest]) == p.interest(starless)) > 0.95


def test_three_stars_are_enough_to_find_an_interest():
    for person in range(p.INTERESTS):
        seeker = p.seeker_of(p.rehearsed(), person)
        seeker = replace(seeker, history=seeker.history.only(slice(-3, None)))
        assert np.mean(p.interest(top(seeker.snapshot.vectors @ seeker.query, 50)) == person) > 0.9


def test_a_field_that_only_some_repos_have_is_no_input():
    corpus = p.planted()

    def layout_with_counts_for(size, day=0):
        counts = Counts(np.arange(size), np.full(size, day), np.ones((size, 3), np.float32))
        return Layout.fit(corpus, replace(corpus, counts=counts), corpus.now - 30, 0)

    assert layout_with_counts_for(p.REPOS).has_counts
    assert not layout_with_counts_for(p.REPOS // 2).has_counts


def test_what_arrived_after_the_scored_window_began_is_no_input():
    corpus = p.planted()
    rows, today = np.arange(p.REPOS), np.full(p.REPOS, corpus.now - 1)
    counts = Counts(rows, today, np.ones((p.REPOS, 3), np.float32))
    fingerprints = Fingerprints(rows, today, np.full(p.REPOS, 5), corpus.repos.text)
    young = replace(corpus, counts=counts, fingerprints=fingerprints)
    layout = p.rehearsal_of(young, replace(p.QUICK, histories=20)).upstream.towers.layout
    assert not layout.has_counts and not len(layout.label_bits)

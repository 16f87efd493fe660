"""A few accounts can't make a trend, and honest people don't pay for that."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.data.corpus import People
from recommender.engine.data.trust import vetted
from tests.fixtures import planted as p

END = p.FIRST_DAY + p.DAYS
NEW = p.REPOS  # The row of the first repo that a test adds.


def with_repos(corpus, count, **columns):
    fresh = np.arange(count) + 10**6
    new = p.copies_of(
        corpus.repos[:count], 10**6, owner=fresh, name=fresh, description=fresh, text=np.zeros(count, np.int32)
    )
    return replace(corpus, repos=corpus.repos + replace(new, **columns))


def with_accounts(corpus, histories):
    keys = np.arange(len(histories)) + 10**4
    stars = sum(
        (replace(each, person=each.person * 0 + p.PEOPLE + n) for n, each in enumerate(histories)), corpus.stars
    )
    return p.with_stars(corpus, stars, people=corpus.people + People(np.int32(keys), keys))


def camouflage(corpus, kind, rng):
    if kind == "cloned":
        return corpus.stars_of(rng.integers(p.PEOPLE))
    repos = np.unique(rng.choice(corpus.stars.repo, 0 if kind == "none" else 40))
    return p.stars_by(0, repos, END - (100 if kind == "aged" else 5))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.integers(3, 20), st.integers(1, 20), st.sampled_from(["none", "fashion", "aged", "cloned"]), st.integers(0, 9)
)
def test_what_only_a_ring_stars_is_not_promoted(accounts, junk, kind, seed):
    corpus, rng = with_repos(p.planted(), junk), np.random.default_rng(seed)
    pushed = p.stars_by(0, NEW + np.arange(junk), END - 2)
    corpus = vetted(with_accounts(corpus, [camouflage(corpus, kind, rng) + pushed for _ in range(accounts)]))
    assert corpus.repos.doubtful[NEW:].all() and corpus.star_counts[NEW:].max() == 1


def test_a_ring_neither_makes_a_trend_of_an_honest_repo_nor_hides_it():
    corpus = p.planted()
    target = np.flatnonzero((corpus.star_counts == 2) & ~vetted(corpus).repos.doubtful)[0]
    pushed = vetted(with_accounts(corpus, [p.stars_by(0, [target], END - 1)] * 20))
    assert pushed.star_counts[target] <= 4 and not pushed.repos.doubtful[target]


def test_a_ring_does_not_move_the_present():
    corpus = with_repos(p.planted(), 5)
    assert with_accounts(corpus, [p.stars_by(0, NEW + np.arange(5), END + 300)] * 20).now == END


def test_established_accounts_that_move_together_are_discounted():
    rng = np.random.default_rng(0)
    corpus = with_repos(p.planted(), 10)
    apart = [p.stars_by(n, rng.choice(p.REPOS, 10, replace=False), END - 9) for n in range(p.PEOPLE)]
    past = [p.stars_by(n, rng.choice(p.REPOS, 30, replace=False), END - 200) for n in range(p.PEOPLE)]
    ring = [p.stars_by(n, NEW + np.arange(10), END - 2) for n in range(5)]
    corpus = p.with_stars(corpus, sum(apart + past + ring, corpus.stars[:0]))
    assert corpus.standing[:5].min() == 1
    assert vetted(corpus).repos.doubtful[NEW:].all()


def test_a_new_repo_that_established_people_star_keeps_all_its_stars():
    corpus = with_repos(p.planted(), 1)
    stars = sum((p.stars_by(person, [NEW], END - 1) for person in range(0, 40, 8)), corpus.stars)
    corpus = vetted(p.with_stars(corpus, stars))
    assert corpus.star_counts[NEW] == 5 and not corpus.repos.doubtful[NEW]


@pytest.mark.parametrize("dated", [True, False])
def test_an_honest_corpus_keeps_nearly_everything(dated):
    corpus = p.planted(dated)
    after = vetted(corpus)
    assert len(after.stars) > 0.97 * len(corpus.stars) and after.repos.doubtful.mean() < 0.02


@pytest.mark.parametrize("day", [np.nan, END])
def test_six_friends_who_share_few_stars_lose_nothing(day):
    corpus = p.planted()
    friends = [p.stars_by(n, np.arange(n * 240, n * 240 + 260), day, np.isfinite(day)) for n in range(6)]
    after = vetted(p.with_stars(corpus, sum(friends, corpus.stars[:0])))
    assert len(after.stars) == 6 * 260 and not after.repos.doubtful.any()


@pytest.mark.parametrize("column", ["name", "description", "text"])
def test_a_little_known_copy_is_not_promoted_even_if_established_people_star_it(column):
    corpus = p.planted()
    original = corpus.star_counts.argmax()
    corpus = with_repos(corpus, 1, **{column: getattr(corpus.repos, column)[[original]]})
    stars = sum((p.stars_by(person, [NEW], END - 1) for person in range(3)), corpus.stars)
    assert vetted(p.with_stars(corpus, stars)).repos.doubtful[[NEW, original]].tolist() == [True, False]

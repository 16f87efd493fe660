"""What GitHub's trending lists say about each repo."""

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import decay
from recommender.engine.data.corpus import Corpus

HALF_LIVES = (3, 10, 60)
MIDDLE_RANK = 10  # A place this far down weighs half as much as one above the first would.

FACTS = {
    **{f"listed_{days}": "rising" for days in HALF_LIVES},
    "listed_overall": "rising",
    "first_listed_age": "rising",
    "last_listed_age": "rising",
    "listed_days": "",
}


def today(corpus: Corpus) -> float:
    """The lists may run past the corpus's present, as on a site with no corpus, or have stopped before it."""
    return float(np.fmax(corpus.now, corpus.listings.day.max() + 1)) if len(corpus.listings) else corpus.now


def listing_facts(corpus: Corpus) -> dict[str, np.ndarray]:
    """Σ decay(age) / (1 + rank / MIDDLE_RANK) over its places, in the languages' lists and in the overall one."""
    listings, size = corpus.listings, len(corpus.repos)
    if not len(listings):
        return {}
    ages, height = np.float32(today(corpus)) - listings.day, 1 / (1 + listings.rank / MIDDLE_RANK)
    first, last = np.full((2, size), np.nan, np.float32)
    np.fmax.at(first, listings.repo, ages)
    np.fmin.at(last, listings.repo, ages)
    return {
        **{f"listed_{days}": np.bincount(listings.repo, height * decay(ages, days), size) for days in HALF_LIVES},
        "listed_overall": np.bincount(listings.repo, height * decay(ages, HALF_LIVES[1]) * listings.overall, size),
        "first_listed_age": first,
        "last_listed_age": last,
        "listed_days": np.bincount(listings.repo, minlength=size),
    }


def listed_days(corpus: Corpus) -> sp.csr_array:
    """[repos, 1]: a repo's row holds the days on which it was listed, in order."""
    listings = corpus.listings[np.lexsort((corpus.listings.day, corpus.listings.repo))]
    starts = np.r_[0, np.cumsum(np.bincount(listings.repo, minlength=len(corpus.repos)))].astype(np.int32)
    return sp.csr_array((listings.day, np.zeros(len(listings), np.int32), starts), (len(corpus.repos), 1))

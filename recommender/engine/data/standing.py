"""How far an account's past vouches for it."""

import numpy as np

SETTLED_DAYS = 60  # Younger stars are no track record, since a ring can give any number of them at once.
FULL_STANDING = 0.25  # The share of the median person's record that earns it.
MIN_PEOPLE = 12  # Among fewer there is no usual record to compare with.


def standing(person: np.ndarray, repo: np.ndarray, settled: np.ndarray, arrival: np.ndarray) -> np.ndarray:
    """[people], from 0 to 1. The first three arrays have a row for each star; `arrival` orders the people.

    It is the product of two records over a person's settled stars, each as a share of what earns full standing:

        confirmed = Σ 1 / starrers, over the repos that somebody else starred too
        added     = the number of repos that nobody who arrived earlier has starred

    Stars on famous repos earn little of the first, and a history copied from other people none of the second.
    """
    people = len(arrival)
    present = np.bincount(person, minlength=people) > 0
    if present.sum() < MIN_PEOPLE:
        return np.ones(people)
    starrers = np.bincount(repo)
    earliest = np.full(len(starrers), arrival.max())
    np.minimum.at(earliest, repo, arrival[person])
    product = np.ones(people)
    for credit in ((starrers[repo] > 1) / starrers[repo], earliest[repo] == arrival[person]):
        record = np.bincount(person, credit * settled, people)
        if full := FULL_STANDING * np.median(record[present]):
            product *= (record / full).clip(max=1)
    return product

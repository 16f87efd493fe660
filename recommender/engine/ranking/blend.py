"""Shares a shelf out: to fashion as far as the person follows it, and the rest to each of their interests."""

import numpy as np

# How far a person follows fashion, and the share of their first page that the ranker then fills.
FASHION = ((0.03, 0.08, 0.2), (0.0, 0.7, 0.85))
BY_CHANCE, UNSURE = 2, 5  # Stars in fashion that prove nothing, and stars added to everybody's number.
# What that share becomes from the popular end of the control to the adventurous one: it is multiplied, then raised.
DIAL_FACTOR, DIAL_LEAST = (1.0, 1.0, 0.3), (0.7, 0.0, 0.0)
FIRST_PAGE, LATER = 24, 3  # After it, the interests' share is raised to this power.
NEW = 0.05  # Of the interests' room, for repos that are newer than the graph.
FLATTENING = 0.7  # An interest's share is its weight to this power, so that small ones are heard.


def following(fashionable: float, stars: int) -> float:
    """From the share of some stars that were in fashion. A few stars say little."""
    return (fashionable * stars - BY_CHANCE) / (stars + UNSURE)


def ranker_share(follows: float, adventure: float) -> float:
    factor, least = (np.interp(adventure, (0, 0.5, 1), ends) for ends in (DIAL_FACTOR, DIAL_LEAST))
    return float(least + (1 - least) * factor * np.interp(follows, *FASHION))


def take_turns(lists: list[np.ndarray], ranker: float, interests: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`lists` are the ranker's, one for each weight in `interests`, and that of new repos on their subjects."""
    within = np.r_[(1 - NEW) * interests**FLATTENING / (interests**FLATTENING).sum(), NEW]
    first, later = (interleave(lists, np.r_[1 - rest, rest * within]) for rest in (1 - ranker, (1 - ranker) ** LATER))
    return _once(*(np.r_[head[:FIRST_PAGE], tail] for head, tail in zip(first, later, strict=True)))


def interleave(lists: list[np.ndarray], shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Everything in the lists once, and the list that each came from.

    A list's nth item is due at (n + ½) / its share, as seats are by Sainte-Laguë. One with no share comes last.
    """
    due = [(np.arange(len(each)) + 0.5) / max(share, 1e-6) for each, share in zip(lists, shares, strict=True)]
    order = np.argsort(np.concatenate(due), kind="stable")
    return _once(np.concatenate(lists)[order], np.repeat(np.arange(len(lists)), [*map(len, lists)])[order])


def _once(items: np.ndarray, origin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first = np.sort(np.unique(items, return_index=True)[1])
    return items[first], origin[first]

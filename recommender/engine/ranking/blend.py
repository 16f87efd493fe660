"""Shares a shelf out: to fashion as far as the person follows it, and the rest to each of their interests."""

import numpy as np

# The share of a person's latest stars that were in fashion, and the share of their shelf that the ranker then fills.
FASHION = ((0.08, 0.18, 0.4), (0.0, 0.7, 0.85))
# What that share becomes from the popular end of the control to the adventurous one: it is multiplied, then raised.
DIAL_FACTOR, DIAL_LEAST = (1.0, 1.0, 0.3), (0.7, 0.0, 0.0)
NEW = 0.05  # Of the interests' room, for repos that are newer than the graph.
FLATTENING = 0.7  # An interest's share is its weight to this power, so that small ones are heard.


def shares(fashion: float, adventure: float, interests: np.ndarray) -> np.ndarray:
    """The ranker's, then each interest's from its weight, then that of new repos on those subjects."""
    factor, least = (np.interp(adventure, (0, 0.5, 1), ends) for ends in (DIAL_FACTOR, DIAL_LEAST))
    ranker, flattened = least + (1 - least) * factor * np.interp(fashion, *FASHION), interests**FLATTENING
    return np.r_[ranker, (1 - ranker) * (1 - NEW) * flattened / flattened.sum(), (1 - ranker) * NEW]


def interleave(lists: list[np.ndarray], shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Everything in the lists once, and the list that each came from.

    A list's nth item is due at (n + ½) / its share, as seats are by Sainte-Laguë. One with no share comes last.
    """
    due = np.concatenate(
        [(np.arange(len(each)) + 0.5) / max(share, 1e-6) for each, share in zip(lists, shares, strict=True)]
    )
    order = np.argsort(due, kind="stable")
    items, origin = np.concatenate(lists)[order], np.repeat(np.arange(len(lists)), [*map(len, lists)])[order]
    first = np.sort(np.unique(items, return_index=True)[1])
    return items[first], origin[first]

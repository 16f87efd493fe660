"""Makes probabilities match how often picks are really starred."""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit


class Correction(NamedTuple):
    """Platt scaling: probability = expit(slope × log-odds + intercept). Trees are too sure of their best picks."""

    slope: float = 1.0
    intercept: float = 0.0

    @classmethod
    def fit(cls, log_odds: np.ndarray, starred: np.ndarray) -> Self:
        """On picks that the ranker has not learned from."""
        if not 0 < starred.sum() < len(starred):
            return cls()
        intercept, change = regress(np.c_[np.ones(len(starred)), log_odds], starred, log_odds, np.ones(len(starred)))
        return cls(1 + float(change), float(intercept))

    def probabilities(self, log_odds: np.ndarray) -> np.ndarray:
        return expit(self.slope * log_odds + self.intercept)


def cross_fitted(log_odds: np.ndarray, starred: np.ndarray, person: np.ndarray) -> np.ndarray:
    """The probabilities of each half of the people, under the correction that the other half's stars give."""
    probabilities = np.empty(len(log_odds))
    for half in (person % 2 == 0, person % 2 == 1):
        probabilities[half] = Correction.fit(log_odds[~half], starred[~half]).probabilities(log_odds[half])
    return probabilities


def regress(terms: np.ndarray, outcome: np.ndarray, offset: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Logistic regression, with a light pull towards zero for terms that the corpus says little about."""

    def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        logits, pull = offset + terms @ beta, np.r_[0, beta[1:]]
        value = weights @ (np.logaddexp(0, logits) - outcome * logits) + 5 * pull @ pull
        return value, (weights * (expit(logits) - outcome)) @ terms + 10 * pull

    return minimize(loss, np.zeros(terms.shape[1]), jac=True, method="L-BFGS-B").x

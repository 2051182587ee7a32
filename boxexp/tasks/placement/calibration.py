"""From a softmax over candidates to the chance that a candidate is a true parent, or that an edge is wrong."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

UNCHANGED = (1.0, 0.0)  # a slope and an intercept

_CHOICES = 3  # of each term, that are fitted; the many unlikely ones below would outweigh those that a user acts on
_PRIOR = 2.0  # holds the fit near UNCHANGED where there are few terms
_RIGHT_EDGES = 30  # for each wrong one, as a weak prior
_SURE = 30  # minus a log-probability, beyond which nothing is more surprising


def _log_odds(log_p: np.ndarray) -> np.ndarray:
    return log_p - np.log(1e-6 - np.expm1(log_p))


def probabilities(log_p: np.ndarray, platt: np.ndarray) -> np.ndarray:
    return expit(platt[0] * _log_odds(log_p) + platt[1])


def fit_platt(log_p: np.ndarray, right: np.ndarray) -> np.ndarray:
    """From held-out (terms, candidates), best first. The slope is positive, so the order of candidates is kept."""
    odds, signs = _log_odds(log_p[:, :_CHOICES]).clip(-30), np.where(right[:, :_CHOICES], 1, -1)

    def cost(platt: np.ndarray) -> float:
        return _PRIOR * ((platt - UNCHANGED) ** 2).sum() - log_expit(signs * (platt[0] * odds + platt[1])).sum()

    return minimize(cost, UNCHANGED, bounds=[(0.05, None), (None, None)]).x


def chances_of_wrong_edges(edges: np.ndarray, decoys: np.ndarray) -> np.ndarray:
    """From the log-probabilities that a model gives to a taxonomy's edges, and to edges that are surely wrong.

    The edges are a mixture of right ones and of an unknown share that look like the decoys. Telling edges from decoys
    fits that share together with the log-ratio of the two densities, which is a line in the root of the surprise.
    """
    if not len(decoys):
        return np.full(len(edges), 1 / _RIGHT_EDGES)
    surprise = np.sqrt(-np.concatenate([edges, decoys]).clip(-_SURE, 0))
    surprise = (surprise - surprise.mean()) / (surprise.std() + 1e-6)
    signs, offset = np.repeat([-1, 1], [len(edges), len(decoys)]), np.log(len(decoys) / len(edges))

    def cost(fit: np.ndarray) -> float:
        intercept, slope, odds = fit
        ratio, wrong, right = intercept + slope * surprise, log_expit(odds), log_expit(-odds)
        logits = offset + ratio - np.logaddexp(right, wrong + ratio)
        return 0.02 * (intercept**2 + slope**2) - wrong - _RIGHT_EDGES * right - log_expit(signs * logits).sum()

    intercept, slope, odds = minimize(cost, [0, 2, -3], bounds=[(None, None), (0.05, None), (None, None)]).x
    return expit(odds + intercept + slope * surprise[: len(edges)])


def chances_of_second_parents(log_p: np.ndarray, are_parents: np.ndarray) -> np.ndarray:
    """By how often such a candidate is a second parent in this taxonomy, which in a tree is never."""
    if not are_parents.any():
        return np.zeros(len(log_p))
    return probabilities(log_p, fit_platt(log_p[:, None], are_parents[:, None]))

"""From a softmax over candidates to the chance that a candidate is a true parent, or that an edge is wrong."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

UNCHANGED = (1.0, 0.0)  # a slope and an intercept

_CHOICES = 3  # of each term, that are fitted; the many unlikely ones below would outweigh those that a user acts on
_PRIOR = 2.0  # holds the fit near UNCHANGED where there are few terms
_RIGHT_EDGES = 30  # for each wrong one, as a weak prior
_POWER = 0.7  # of minus a log-probability, whose long tail would otherwise make rare right edges look wrong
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
    """From rows of (log-probability, likeness) for a taxonomy's edges, and for edges that are surely wrong.

    The edges are a mixture of right ones and of an unknown share that look like the decoys. Telling edges from decoys
    fits that share together with the log-ratio of the two densities, which rises as either number falls.
    """
    if not len(decoys):
        return np.full(len(edges), 1 / _RIGHT_EDGES)
    log_p, likeness = np.concatenate([edges, decoys]).T
    evidence = np.stack([(-log_p).clip(0, _SURE) ** _POWER, -likeness], 1)
    evidence = (evidence - evidence.mean(0)) / (evidence.std(0) + 1e-6)
    signs, offset = np.repeat([-1, 1], [len(edges), len(decoys)]), np.log(len(decoys) / len(edges))

    def cost(fit: np.ndarray) -> float:
        ratio, wrong, right = fit[1] + evidence @ fit[2:], log_expit(fit[0]), log_expit(-fit[0])
        logits = offset + ratio - np.logaddexp(right, wrong + ratio)
        return 0.02 * (fit[1:] ** 2).sum() - wrong - _RIGHT_EDGES * right - log_expit(signs * logits).sum()

    odds, intercept, *slopes = minimize(cost, [-3, 0, 2, 0], bounds=[(None, None)] * 2 + [(0.05, None), (0, None)]).x
    return expit(odds + intercept + evidence[: len(edges)] @ slopes)


def chances_of_second_parents(log_p: np.ndarray, are_parents: np.ndarray) -> np.ndarray:
    """By how often such a candidate is a second parent in this taxonomy, which in a tree is never."""
    if not are_parents.any():
        return np.zeros(len(log_p))
    return probabilities(log_p, fit_platt(log_p[:, None], are_parents[:, None]))

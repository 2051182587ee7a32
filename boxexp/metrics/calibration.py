"""Platt scaling: from a model's own probability to the share of such answers that are right."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

UNCHANGED = (1.0, 0.0)  # a slope and an intercept

_CHOICES = 3  # of each item, that are fitted; the many unlikely ones below would outweigh those that a user acts on
_PRIOR = 2.0  # holds the fit near UNCHANGED where there are few items


def _log_odds(log_p: np.ndarray) -> np.ndarray:
    return log_p - np.log(1e-6 - np.expm1(log_p))


def probabilities(log_p: np.ndarray, platt: np.ndarray) -> np.ndarray:
    return expit(platt[0] * _log_odds(log_p) + platt[1])


def fit_platt(log_p: np.ndarray, right: np.ndarray) -> np.ndarray:
    """From held-out (items, candidates), best first. The slope is positive, so the order of candidates is kept."""
    odds, signs = _log_odds(log_p[:, :_CHOICES]).clip(-30), np.where(right[:, :_CHOICES], 1, -1)

    def cost(platt: np.ndarray) -> float:
        return _PRIOR * ((platt - UNCHANGED) ** 2).sum() - log_expit(signs * (platt[0] * odds + platt[1])).sum()

    return minimize(cost, UNCHANGED, bounds=[(0.05, None), (None, None)]).x

"""The chance that an edge is wrong, or a term a stranger, from examples that are known to be."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

_RARITY = 30  # usual rows for each rare one, as a weak prior


def chances_in_mixture(mixed: np.ndarray, known: np.ndarray) -> np.ndarray:
    """For each row of `mixed`, the chance that it is of the same kind as those that are `known`, and that is rare.

    Each column is evidence for that kind. Telling the two sets apart fits the share of the kind in `mixed` together
    with the log-ratio of its density to that of the rest, which is linear in the evidence.
    """
    if min(len(mixed), len(known)) == 0:
        return np.zeros(len(mixed))
    evidence = np.concatenate([mixed, known])
    evidence = (evidence - evidence.mean(0)) / (evidence.std(0) + 1e-6)
    signs, offset = np.repeat([-1, 1], [len(mixed), len(known)]), np.log(len(known) / len(mixed))

    def cost(fit: np.ndarray) -> float:
        ratio, rare, usual = fit[1] + evidence @ fit[2:], log_expit(fit[0]), log_expit(-fit[0])
        logits = offset + ratio - np.logaddexp(usual, rare + ratio)
        return 0.02 * (fit[1:] ** 2).sum() - rare - _RARITY * usual - log_expit(signs * logits).sum()

    slopes = np.eye(evidence.shape[1])[0]  # the first column always counts, so that no two rows tie
    bounds = [(None, None), (None, None), *((0.05 * slope, None) for slope in slopes)]
    fit = minimize(cost, [-3, 0, *2 * slopes], bounds=bounds).x
    return expit(fit[0] + fit[1] + evidence[: len(mixed)] @ fit[2:])

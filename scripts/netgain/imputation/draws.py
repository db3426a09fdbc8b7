"""One variable's regression on all the others, and the draw of its gaps.

Matrices are (columns, rows). Every coefficient has a normal prior with SD 2.5, on standardised columns, so that
separation, collinearity and absent levels need no special case.

One different donor sends a chain along another path. So that a seed gives the same imputations on every processor,
sums are in double precision, and donors are chosen by far fewer digits than those sums keep.
"""

from dataclasses import dataclass

import numpy as np

from netgain.core.arrays import Floats, Ints
from netgain.errors import InputError

DONORS = 5
_PRECISION = 1 / 2.5**2
_STEPS_PER_SD = 2**26  # predictions are matched on a grid this fine
_SMALL_STEP = 0.5  # in log odds; what such a Newton step leaves is far below the noise of a resample
_SMALL_GAIN = 0.01  # in log likelihood
_MOST_STEPS = 100


def _with_prior(information: Floats) -> Floats:
    return information + _PRECISION * np.eye(len(information))


def linear_slopes(x: Floats, weights: Floats, target: int) -> Floats:
    """The weighted ridge regression of row `target` of `x` on its other rows; its own slope is 0."""
    scaled = x * np.sqrt(weights)
    products = scaled @ scaled.T
    right = products[target].copy()
    right[target] = 0
    products[target] = 0
    products[:, target] = 0
    return np.linalg.solve(_with_prior(products), right)


def matched(donors: Floats, counts: Ints, wanted: Floats, rng: np.random.Generator) -> Ints:
    """For each prediction in `wanted`, the index of one of the five `donors` whose predictions are nearest.

    A donor stands in the pool `counts` times. Ties are broken at random, anew for each gap.
    """
    steps = np.rint(donors * _STEPS_PER_SD).astype(np.int64)
    # With its position in the low bits, each donor has its own key. So ties keep their order, whatever sorts them.
    low_bits = len(donors).bit_length()
    order = np.sort((steps << low_bits) | np.arange(len(donors))) & ((1 << low_bits) - 1)
    pool = np.repeat(order, counts[order])
    predicted = steps[pool]
    width = min(DONORS, len(pool))
    # The nearest donors are a window of the sorted pool. It moves up by one whenever the wanted value passes
    # the midpoint between the donor that would leave it and the one that would enter.
    midpoints = (predicted[:-width] + predicted[width:]) / 2
    place = np.searchsorted(midpoints, np.rint(wanted * _STEPS_PER_SD)) + rng.integers(width, size=len(wanted))

    # Equal predictions form a run, any member of which is as near as the one picked.
    is_first = np.append(True, predicted[1:] != predicted[:-1])
    edges = np.append(np.flatnonzero(is_first), len(pool))
    run = np.cumsum(is_first)[place] - 1
    within = rng.random(len(wanted)) * (edges[run + 1] - edges[run])
    return pool[edges[run] + within.astype(np.int64)]


@dataclass(frozen=True)
class Multinomial:
    """A regression of a level on other columns: logistic, where there are two levels.

    Attributes
    ----------
    slopes : (levels - 1, columns)
        Log odds of each level against the first.
    covariance
        The inverse information when it was last computed. It serves again while the data change little.
    """

    slopes: Floats
    covariance: Floats | None = None

    def fitted(self, x: Floats, indicators: Floats, weights: Floats) -> "Multinomial":
        """The posterior mode, by Newton's method from these slopes. `indicators` is (levels - 1, rows)."""
        slopes = self.slopes
        covariance = self.covariance
        logits = slopes @ x
        for _ in range(_MOST_STEPS):
            chances = _chances(logits)
            if covariance is None:
                covariance = np.linalg.inv(_with_prior(_information(x, chances, weights)))
            gradient = ((indicators - chances) * weights) @ x.T - _PRECISION * slopes
            step = (covariance @ gradient.ravel()).reshape(slopes.shape)
            change = step @ x
            if np.abs(change).max() < _SMALL_STEP or np.vdot(step, gradient) < _SMALL_GAIN:
                return Multinomial(slopes + step, covariance)
            before = _log_posterior(slopes, logits, indicators, weights)
            while _log_posterior(slopes + step, logits + change, indicators, weights) < before:
                step /= 2
                change /= 2
            slopes = slopes + step
            logits = logits + change
            covariance = None
        raise InputError("An imputation model did not converge. Look for extreme values, or set `incomplete: drop`.")

    def drawn(self, x: Floats, rng: np.random.Generator) -> Ints:
        """A level for each row, counted from 0."""
        below = np.cumsum(_chances(self.slopes @ x), axis=0)
        passed = (rng.random(x.shape[1]) >= below).sum(axis=0)
        # What lies past the last listed level is the first level's share.
        return (passed + 1) % (len(self.slopes) + 1)


def _odds(logits: Floats) -> tuple[Floats, Floats, Floats]:
    """Each level's odds and their total with the first level's, both over exp(top) against overflow; and top."""
    top = logits.max(axis=0, initial=0)
    odds = np.exp(logits - top)
    return odds, odds.sum(axis=0) + np.exp(-top), top


def _chances(logits: Floats) -> Floats:
    odds, total, _ = _odds(logits)
    return odds / total


def _log_posterior(slopes: Floats, logits: Floats, indicators: Floats, weights: Floats) -> float:
    _, total, top = _odds(logits)
    per_row = (indicators * logits).sum(axis=0) - top - np.log(total)
    return float(per_row @ weights - _PRECISION * np.sum(slopes**2) / 2)


def _information(x: Floats, chances: Floats, weights: Floats) -> Floats:
    """The block of levels a and b is the sum over rows of weight * p_a * ([a = b] - p_b) * x x'."""
    levels = len(chances)
    blocks = np.empty((levels, len(x), levels, len(x)))
    for a in range(levels):
        for b in range(a + 1):
            block = (x * (weights * chances[a] * ((a == b) - chances[b]))) @ x.T
            blocks[a, :, b] = block
            blocks[b, :, a] = block
    return blocks.reshape(levels * len(x), -1)

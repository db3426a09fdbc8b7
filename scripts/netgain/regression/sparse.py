"""Refits of a design that is nearly all zeros, as factors with many levels make it.

Whitening fills the zeros in, so that the information X'WX costs p^2 products for each row. Left as they are, three
factors of 50 levels cost 16. Newton's method takes the same steps in any columns, so only the time differs.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from netgain.core.arrays import Floats, Ints
from netgain.regression.likelihood import Derivatives, Trials, trial_terms, with_gaps
from netgain.regression.newton import Maximum, maximise, of_active
from netgain.regression.whitening import whiten

_SAVING = 40  # a product costs about this many times more in a sparse matrix than in a dense one
_MOST_PRODUCTS = 10_000_000
_WORST_CONDITION = 100  # beyond it, rounding could hide that a resample lacks rank


@dataclass(frozen=True)
class SparseDesign:
    """The signed design with its zeros kept. Its parameters are phi = `forth` @ theta, for the whitened theta.

    Attributes
    ----------
    signed : (trials, p)
    products : (trials, p * p)
        Each trial's outer product with itself, flattened.
    """

    trials: Trials
    signed: csr_array
    products: csr_array
    forth: Floats

    @classmethod
    def of(cls, x: Floats, trials: Trials, weights: Floats, whitened_back: Floats) -> Self | None:
        """None where it would save no time, or lose digits. `whitened_back` takes theta to the coefficients."""
        cuts = trials.cuts
        size = len(whitened_back)
        if size**2 < 4 * _SAVING:  # every row has its intercept, and most have a slope
            return None
        # Columns that are mostly filled are whitened among themselves. The others are only scaled.
        filled = np.flatnonzero(np.count_nonzero(x, axis=0) > len(x) / 2)
        entries = 1 + len(filled) + np.count_nonzero(x, axis=1) - np.count_nonzero(x[:, filled], axis=1)
        products = np.sum(entries[trials.row] ** 2)
        if products > min(_MOST_PRODUCTS, len(trials.row) * size**2 / _SAVING):
            return None
        centre = np.zeros(x.shape[1])
        scaler = np.diag(np.sqrt(weights.sum() / np.einsum("i,ij,ij->j", weights, x, x)))
        centre[filled], _, scaler[np.ix_(filled, filled)] = whiten(x[:, filled], weights, list(map(str, filled)))
        back = np.eye(size)
        back[cuts:, cuts:] = scaler
        back[:cuts, cuts:] = -centre @ scaler
        forth = np.linalg.solve(back, whitened_back)
        if np.linalg.cond(forth) > _WORST_CONDITION:
            return None
        signed = csr_array(trials.signed(x, (centre, scaler)))
        return cls(trials, signed, _outer_products(signed), forth)

    def climb(
        self, weights: Floats, offset: Floats | None, start: Floats, *, tolerance: float, unique: bool
    ) -> Maximum:
        """`maximise` under each row of `weights` (fits, rows). `start` and the result are whitened."""
        trial_weights = self.trials.weights(weights)
        totals = self.trials.totals(weights)
        size = len(self.forth)

        def objective(phi: Floats, which: Ints) -> Derivatives:
            margins = np.ascontiguousarray(phi @ self.signed.T) + (0 if offset is None else offset)
            value, slope, curvature = trial_terms(margins, of_active(trial_weights, which))
            information = np.stack([by_entry @ own for own in curvature]).reshape(-1, size, size)
            return with_gaps((value, slope @ self.signed, information), phi, totals[which])

        by_entry = self.products.T
        best = maximise(objective, start @ self.forth.T, tolerance=tolerance, unique=unique)
        to_theta = np.linalg.inv(self.forth).T
        return replace(best, theta=best.theta @ to_theta, step=best.step @ to_theta)


def _outer_products(matrix: csr_array) -> csr_array:
    """From (rows, p) to (rows, p * p): the product of every two entries of a row."""
    rows, size = matrix.shape
    lengths = np.diff(matrix.indptr)
    row = np.repeat(np.arange(rows), lengths**2)
    starts = np.r_[0, np.cumsum(lengths**2)]
    # The k-th product in a row of m entries is that of its entries k // m and k % m.
    left, right = np.divmod(np.arange(len(row)) - starts[row], lengths[row]) + matrix.indptr[row]
    places = matrix.indices[left] * size + matrix.indices[right]
    return csr_array((matrix.data[left] * matrix.data[right], places, starts), shape=(rows, size**2))

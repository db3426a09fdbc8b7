"""The covariance of a fit, clustered by patient, and the two places where the plain sandwich falls short.

Scores are *whitened*: a row's gradient times the fit's root R. The sandwich is R S R', where S is the sum over
patients of s s' and s is the sum of a patient's scores. If rows were independent, S would be near the identity.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array, eye_array

from netgain.core.arrays import Floats, square_root
from netgain.sample.cells import Cells

_FEW_PATIENTS = 10
_NEGLIGIBLE_LEVERAGE = 0.01


def sandwich_root(cells: Cells, x: Floats, risk: Floats, gradients: Floats, root: Floats, factor: float = 1) -> Floats:
    """A square root of the clustered covariance.

    A coefficient that rests on a few patients is fitted to them, so their scores nearly cancel and the sandwich
    says little: with three it is often a tenth of the truth. There the variance is at least that of the model,
    raised for the correlation between a patient's outcomes.

    Parameters
    ----------
    x : (cells, slopes)
    risk : (cells,)
        The fitted risk of the event.
    gradients : (cells, coefficients)
        Of one row's log likelihood, the intercepts first.
    root
        A root of the model's own covariance.
    factor
        Multiplies the variance, which already has g / (g - 1) for g patients.
    """
    errors = cells.patients.errors(gradients @ root) * np.sqrt(factor)
    if np.isfinite(errors).all() and len(directions := _thin_directions(cells, x)):
        errors = np.vstack([errors, _shortfall(cells, x, risk, directions, errors, root)])
    return square_root(errors @ root.T)


def _by_patient(cells: Cells) -> csr_array:
    """(kinds, cells): the rows of one patient of each kind."""
    rows = cells.patients.rows
    return csr_array(eye_array(len(cells))) if rows is None else rows


def _thin_directions(cells: Cells, x: Floats) -> Floats:
    """(directions, 1 + slopes): the changes of intercept and slopes that under `_FEW_PATIENTS` patients inform.

    With orthonormal columns z, a patient's share of the information is L = the sum of z z' over their rows. Along an
    eigenvector of the sum of L L over patients, the effective number of patients is 1 over the eigenvalue.
    """
    centre = cells.counts @ x / cells.counts.sum()
    z = np.column_stack([np.ones(len(x)), x - centre])
    products = (z.T * cells.counts) @ z
    scale = np.sqrt(np.diag(products))
    spectrum, axes = np.linalg.eigh(products / np.outer(scale, scale))
    is_spanned = spectrum > 1e-14
    whitener = axes[:, is_spanned] / np.sqrt(spectrum[is_spanned]) / scale[:, None]
    z = z @ whitener
    leverage = cells.patients.sums(np.vecdot(z, z))
    if leverage.max() < 1 / _FEW_PATIENTS:  # no eigenvalue exceeds the largest leverage
        return np.empty((0, len(whitener)))
    heavy = np.flatnonzero(leverage > _NEGLIGIBLE_LEVERAGE)
    rows = _by_patient(cells)[heavy]
    used = np.unique(rows.indices)
    rows = rows[:, used]
    z = z[used]
    squares = np.zeros((z.shape[1], z.shape[1]))
    for column in z.T:
        shares = rows @ (z * column[:, None])  # one column of each patient's L
        squares += (shares.T * cells.patients.counts[heavy]) @ shares
    spectrum, axes = np.linalg.eigh(squares)
    directions = (whitener @ axes[:, spectrum > 1 / _FEW_PATIENTS]).T
    directions[:, 0] -= directions[:, 1:] @ centre
    return directions


def _shortfall(cells: Cells, x: Floats, risk: Floats, directions: Floats, errors: Floats, root: Floats) -> Floats:
    """Further rows for `errors`, which bring S up to what a working model expects along those directions.

    With f (cells, directions) their orthonormal effects on the rows, F its sums by patient, and r the correlation
    between two outcomes of a patient, the working model has S = (1 - r) I + r F'F.
    """
    effects = directions[:, 0] + x @ directions[:, 1:].T
    # Every intercept moves alike. A Cox model's has no variance, and so drops out of the solution.
    changes = np.column_stack([*[directions[:, 0]] * (len(root) - x.shape[1]), directions[:, 1:]])
    scale = np.linalg.norm(root, axis=1)
    known = scale > 0
    whitened = np.linalg.solve(root[known] / scale[known, None], (changes[:, known] / scale[known]).T)
    basis, sizes, turn = np.linalg.svd(whitened, full_matrices=False)
    kept = sizes > 1e-10 * sizes.max(initial=0)
    basis = basis[:, kept]
    sums = cells.patients.sums(effects @ turn[kept].T)
    correlation = _correlation(cells, risk)
    expected = (1 - correlation) * np.eye(kept.sum()) + correlation * (sums.T * cells.patients.counts) @ sums
    found = errors @ basis
    return (basis @ positive_root(expected - found.T @ found)).T


def _correlation(cells: Cells, risk: Floats) -> float:
    """Between the residuals of two rows of one patient; not below 0."""

    def over_pairs(values: Floats) -> float:
        return float(cells.patients.counts @ cells.patients.sums(values) ** 2 - cells.counts @ values**2)

    if not cells.repeated:
        return 0.0
    residuals = (cells.outcome.event - risk) * cells.outcome.case_weights(cells.counts) / cells.counts
    most = over_pairs(np.sqrt(risk * (1 - risk)))
    return float(np.clip(over_pairs(residuals) / most, 0, 1)) if most > 0 else 0.0


def positive_root(matrix: Floats) -> Floats:
    """A root of a symmetric matrix, with its negative eigenvalues taken as 0."""
    spectrum, axes = np.linalg.eigh(matrix)
    return axes * np.sqrt(np.maximum(spectrum, 0))


@dataclass
class ScoresAcrossSets:
    """The scores of one model in each imputed set, for the variance that Rubin's rules miss where patients repeat.

    A gap is drawn from its own row alone, so imputed values are less alike within a patient than observed ones. The
    rules then count the lost information as that of independent rows. Split the scores' sum of squares into A, of
    each row's mean over the sets, and N, of its deviations from that; take both by row (r) and by patient (p).
    The lost information N_r should have the design effect of the rest, so the rules lack

        K + K' - 2 N_p,  with  K = N_r A_r^-1 A_p.

    That is 0 if no patient repeats, and near 0 for a value that is imputed once for each patient.
    """

    cells: Cells
    _root: Floats = field(init=False)
    _total: Floats = field(init=False)
    _squares: Floats = field(init=False)
    _sets: int = 0

    def add(self, gradients: Floats, root: Floats) -> None:
        """One set's, as for `sandwich_root`. The first set's root whitens them all."""
        if not self._sets:
            self._root = root
            self._total = np.zeros((len(gradients), root.shape[1]))
            self._squares = np.zeros((2, root.shape[1], root.shape[1]))
        scores = gradients @ self._root
        self._total += scores
        self._squares += self._by_row_and_patient(scores)
        self._sets += 1

    def missed_root(self) -> Floats:
        """A root of the covariance to add to the mean of the sets' sandwiches."""
        m = self._sets
        of_means = self._by_row_and_patient(self._total / m)
        noise = (self._squares / m - of_means) * m / (m - 1)
        rows, patients = of_means - noise / m
        # The means' own noise is about N / m, so less information than that cannot be told from none.
        spectrum, axes = np.linalg.eigh(rows)
        inverse = axes / np.maximum(spectrum, 1 / m) @ axes.T
        missed = noise[0] + noise[0] @ inverse @ (patients - rows) - noise[1]
        return self._root @ positive_root(missed + missed.T)

    def _by_row_and_patient(self, scores: Floats) -> Floats:
        sums = self.cells.patients.sums(scores)
        return np.array([(scores.T * self.cells.counts) @ scores, (sums.T * self.cells.patients.counts) @ sums])

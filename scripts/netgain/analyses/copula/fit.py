"""Fitting a structure to the paper's figures by bounded least squares."""

from functools import partial

import numpy as np
from scipy.optimize import least_squares

from netgain.analyses.copula.orthants import orthants
from netgain.analyses.copula.structure import Structure, repaired
from netgain.analyses.copula.targets import Targets
from netgain.core.arrays import Floats
from netgain.errors import InputError

# Sobol points for searching, polishing and reporting.
COARSE = 64
FINE = 1024
EXACT = 8192
_REPAIR_COST = 1e3
_STARTS = 8
_STEP = 1e-6


def probabilities(structure: Structure, theta: Floats, targets: Targets, points: int = EXACT) -> Floats:
    """Of the profiles: parameters (..., parameters) to (..., 2^K)."""
    return orthants(repaired(structure.matrix(theta))[0], targets.margins, points)


def residuals(structure: Structure, theta: Floats, targets: Targets, points: int) -> Floats:
    """The z-scores, then the cost of repairing the matrix. Their squares sum to chi-square."""
    matrix, lift = repaired(structure.matrix(theta))
    z = targets.z_scores(orthants(matrix, targets.margins, points))
    return np.concatenate([z, _REPAIR_COST * lift[..., None]], axis=-1)


def jacobian(structure: Structure, theta: Floats, targets: Targets, points: int) -> Floats:
    """(residuals, parameters), by forward differences in one batch."""
    values = residuals(structure, theta + _STEP * np.eye(len(theta) + 1, len(theta), -1), targets, points)
    return (values[1:] - values[0]).T / _STEP


def fit_structure(structure: Structure, targets: Targets, rng: np.random.Generator) -> Floats:
    """The parameters of least chi-square: the best of several rough searches, polished."""
    if not structure.names:
        return np.empty(0)

    def search(start: Floats, points: int, tolerance: float) -> tuple[float, bool, Floats]:
        found = least_squares(
            partial(residuals, structure, targets=targets, points=points),
            start,
            partial(jacobian, structure, targets=targets, points=points),
            bounds=(structure.lower, structure.upper),
            ftol=tolerance,
            max_nfev=100 if points == COARSE else 1000,
        )
        return found.cost, found.success, found.x

    # Starts are pulled towards no correlation, where the matrix is sound.
    plain = np.clip(0, structure.lower, structure.upper)
    starts = (plain + rng.uniform(structure.lower, structure.upper, (_STARTS, len(plain)))) / 2
    _, _, rough = min((search(start, COARSE, 1e-4) for start in starts), key=lambda found: found[0])
    _, converged, best = search(rough, FINE, 1e-6)
    if not converged:
        raise InputError("A copula structure did not converge. Give it fewer parameters or narrower bounds.")
    return best

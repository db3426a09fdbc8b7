"""The two models of a marker study in the limit of many admissions. `power_study` explains U and L."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit, log_expit

from netgain.analyses.layer.power_cells import StudyCells
from netgain.core.arrays import Floats, Ints
from netgain.regression.newton import maximise


@dataclass(frozen=True)
class Limit:
    """The two fits in an endless study of one world, and how they vary in a finite one.

    Attributes
    ----------
    mass : (2, cells)
        The shares of non-cases and of cases.
    scores : (2, cells, draws)
        U for a non-case and for a case, times their shares.
    logits : (2, cells)
        Of the clinical model, and of that with the markers.
    movement : (2, draws, cells)
        L for each model.
    imbalance : (cells,)
        The cases that the markers add to each cell. Over a profile's classes they cancel, but not in a sample of cells.
    crowding
        The larger model's coefficients over the information of one admission, mean p (1 - p).
    """

    mass: Floats
    scores: Floats
    logits: Floats
    movement: Floats
    imbalance: Floats
    crowding: float

    @classmethod
    def of(cls, cells: StudyCells, true: Floats, marginal: Floats) -> Self:
        """From the true logits with the markers and without them."""
        mass = cells.weight * expit(np.array([-true, true]))
        designs = cells.base, cells.extended
        logits = np.array([_fit(cells.base, cells.weight, marginal), _fit(cells.extended, cells.weight, true)])
        outcome = np.array([0.0, 1.0])[:, None, None]
        parts = [x * (outcome - expit(logit)[:, None]) for x, logit in zip(designs, logits, strict=True)]
        scores = np.concatenate(parts, axis=2).reshape(mass.size, -1)
        scores -= mass.ravel() @ scores
        variance, axes = np.linalg.eigh(scores.T @ (mass.reshape(-1, 1) * scores))
        kept = variance > 1e-9 * variance[-1]
        # scores = U root', and a fit moves by its information's inverse times the mean of its scores.
        roots = np.split(axes[:, kept] * np.sqrt(variance[kept]), [cells.base.shape[1]])
        movement = [
            (x @ np.linalg.solve(_information(x, cells.weight, logit), root)).T
            for x, logit, root in zip(designs, logits, roots, strict=True)
        ]
        # The first draws are turned to where the two fits differ most, since that is where even draws count.
        apart = (movement[1] - movement[0]) * np.sqrt(cells.weight)
        turn = np.linalg.eigh(apart @ apart.T)[1][:, ::-1]
        whitened = (scores @ (axes[:, kept] / np.sqrt(variance[kept])) @ turn).reshape(*mass.shape, -1)
        imbalance = mass[1] - cells.weight * expit(marginal)
        crowding = cells.extended.shape[1] / (mass[1] @ expit(-true))
        return cls(mass, mass[..., None] * whitened, logits, turn.T @ np.array(movement), imbalance, float(crowding))

    @cached_property
    def parts(self) -> Floats:
        """(cells, 2 (1 + draws)) for a non-case and then a case, its share and its scores, in single precision."""
        by_outcome = np.concatenate([self.mass[..., None], self.scores], axis=2, dtype=np.float32)
        return np.hstack(list(by_outcome))


def _information(x: Floats, weight: Floats, logit: Floats) -> Floats:
    information = x.T @ (x * (weight * expit(logit) * expit(-logit))[:, None])
    return information + 1e-12 * np.eye(len(information))


def _fit(x: Floats, weight: Floats, true: Floats) -> Floats:
    """The logits of the logistic model on `x` that is nearest to the `true` ones."""
    risk = expit(true)

    def likelihood(theta: Floats, _: Ints) -> tuple[Floats, Floats, Floats]:
        logit = x @ theta[0]
        value = weight @ (risk * logit + log_expit(-logit))
        return value[None], (weight * (risk - expit(logit)) @ x)[None], _information(x, weight, logit)[None]

    return x @ maximise(likelihood, ((weight * true) @ x)[None], tolerance=1e-10).theta[0]

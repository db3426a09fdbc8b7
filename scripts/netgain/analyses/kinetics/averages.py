"""The local shape of the posterior, averaged over chains and a window of warm-up."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from netgain.analyses.kinetics.layout import by_subject
from netgain.analyses.kinetics.sweep.arrays import LOG_ALPHA, LOG_K, ChainState, Subjects, Tally
from netgain.core.arrays import Floats


@dataclass(frozen=True)
class Averages:
    """Of the real subjects and the free parameters.

    Attributes
    ----------
    count
        How many observations of the chains were averaged.
    information : (biomarkers, subjects, size, size)
        H, the curvature of a curve's log likelihood.
    bending, bent_information, bent_within : (biomarkers, subjects, size, size)
        M, which turns a small step in the walk's coordinates into a step of the parameters; M' H M; and M' `within` M.
    squares : (biomarkers, subjects, size)
        Squared deviations from the mean.
    within, between
        The precisions, scaled so that `between` has a mean diagonal of 1.
    strain : (biomarkers, subjects)
        A curve's misfit plus its squared distance from the mean, which is large for an outlier in either mode.
    """

    count: int
    information: Floats
    bending: Floats
    bent_information: Floats
    bent_within: Floats
    squares: Floats
    within: Floats
    between: Floats
    strain: Floats

    @classmethod
    def of(cls, subjects: Subjects, size: int, chains: ChainState, tallies: Tally) -> Self:
        """At the chains' present positions. The first axis of `chains` and `tallies` is the chain."""
        n = subjects.size
        theta = by_subject(chains.theta, n, axis=1)
        information = np.moveaxis(by_subject(tallies.information, n, axis=1), -1, 2)[..., :size, :size]
        information = np.nan_to_num(information.astype(float, order="C"), posinf=0, neginf=0)
        bend = np.zeros_like(information) + np.eye(size)
        if size > LOG_K:
            bend[..., LOG_ALPHA, LOG_K] = -np.exp(theta[:, :, LOG_K]) * by_subject(subjects.decay_level, n)
        deviations = (theta - chains.mean[..., None])[:, :, :size].mT
        within = chains.within[:, :size, :size]
        scale = np.diagonal(chains.between, axis1=1, axis2=2).mean(axis=1)[:, None, None]
        spread = np.diagonal(np.linalg.inv(chains.between), axis1=1, axis2=2)
        distance = np.sum(deviations @ within[:, None] * deviations, axis=-1) / spread[..., None]
        return cls(
            count=1,
            information=information.mean(axis=0),
            bending=bend.mean(axis=0),
            bent_information=(bend.mT @ information @ bend).mean(axis=0),
            bent_within=(bend.mT @ (within * scale)[:, None, None] @ bend).mean(axis=0),
            squares=(deviations**2).mean(axis=0),
            within=(within * scale).mean(axis=0),
            between=(chains.between / scale).mean(axis=0),
            strain=(distance - 2 * by_subject(tallies.log_likelihood, n, axis=1)).mean(axis=0),
        )

    def joined(self, other: Self) -> Self:
        count = self.count + other.count
        names = [field.name for field in fields(self)][1:]
        sums = [self.count * getattr(self, name) + other.count * getattr(other, name) for name in names]
        return type(self)(count, *(total / count for total in sums))

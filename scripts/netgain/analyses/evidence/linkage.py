"""Linkage disequilibrium, and moving haplotype frequencies to new allele frequencies while keeping it.

Haplotypes are the rows of `alleles`, a (haplotypes, SNPs) array of 0 and 1; a margin is the frequency of a 1.
"""

from typing import NamedTuple

import numpy as np

from netgain.core.arrays import Floats

_TOLERANCE = 1e-12
_MAX_STEPS = 200


class Disequilibrium(NamedTuple):
    d: float
    r2: float
    dprime: float


def _largest_d(p: float, q: float, sign: float) -> float:
    return min(p * (1 - q), (1 - p) * q) if sign >= 0 else min(p * q, (1 - p) * (1 - q))


def _between(first: Floats, second: Floats, frequency: Floats) -> Disequilibrium:
    p = float(frequency @ first)
    q = float(frequency @ second)
    if min(p, q, 1 - p, 1 - q) < _TOLERANCE:
        return Disequilibrium(np.nan, np.nan, np.nan)
    d = float(frequency @ (first * second)) - p * q
    return Disequilibrium(d, d**2 / (p * (1 - p) * q * (1 - q)), d / _largest_d(p, q, d))


def disequilibrium(alleles: Floats, frequency: Floats) -> Disequilibrium:
    """D, r² and Lewontin's signed D′ between the minor alleles of two SNPs; NaN if either does not vary."""
    minor = np.where(frequency @ alleles > 0.5, 1 - alleles, alleles)
    return _between(minor[:, 0], minor[:, 1], frequency)


def fit_margins(alleles: Floats, frequency: Floats, margins: Floats) -> Floats:
    """The limit of iterative proportional fitting (Deming and Stephan 1940); NaN if there is none.

    Zeros stay zero and every interaction odds ratio is kept. The limit has the form f exp(a·λ)/Z, so Newton's
    method on λ finds it in a few steps, where sweeps over SNPs in tight linkage take thousands.
    """
    tilt = np.zeros(alleles.shape[1])
    for _ in range(_MAX_STEPS):
        exponent = np.where(frequency > 0, alleles @ tilt, -np.inf)
        fitted = frequency * np.exp(exponent - exponent.max())
        fitted /= fitted.sum()
        reached = fitted @ alleles
        if np.abs(margins - reached).max() < _TOLERANCE:
            return fitted
        centred = alleles - reached
        # SNPs in perfect linkage make the covariance singular, hence least squares.
        step = np.linalg.lstsq((centred.T * fitted) @ centred, margins - reached)[0]
        tilt += step / max(1, np.abs(step).max())
    return np.full(len(frequency), np.nan)


def keep_dprime(alleles: Floats, frequency: Floats, margins: Floats) -> Floats:
    """Frequencies of two-SNP haplotypes with these margins and the same D′; NaN if a SNP does not vary."""
    dprime = _between(alleles[:, 0], alleles[:, 1], frequency).dprime
    d = dprime * _largest_d(margins[0], margins[1], dprime)
    independent = np.where(alleles == 1, margins, 1 - margins).prod(axis=1)
    rescaled = independent + np.where(alleles[:, 0] == alleles[:, 1], d, -d)
    return np.where(rescaled < _TOLERANCE, 0.0, rescaled)

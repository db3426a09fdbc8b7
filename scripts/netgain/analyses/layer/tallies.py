"""Compiled sums over the classes that a rule flags: Σ p and Σ p risk, each (worlds, profiles, cuts).

A class is flagged if its term, `terms` (worlds or 1, strata, classes), reaches what its profile needs. `stratum` is
that of each profile, `probability` is (classes,) or (profiles, classes), and `risk` (worlds, profiles, classes).
"""

import numpy as np

from netgain.core.arrays import Floats, Ints
from netgain.core.compiled import kernel


def sums_by_cut(needed: Floats, terms: Floats, stratum: Ints, probability: Floats, risk: Floats) -> Floats:
    """One pass over the classes for each cut. `needed` is (worlds or 1, profiles, cuts)."""
    sums = np.zeros((2, *risk.shape[:2], needed.shape[2]))
    needed, chance, risk = map(np.ascontiguousarray, (needed, np.atleast_2d(probability), risk))
    _by_cut(needed, terms, terms.max(axis=2), stratum, chance, risk, sums)
    return sums


def sums_by_rank(base: Floats, terms: Floats, stratum: Ints, probability: Floats, risk: Floats, cuts: Floats) -> Floats:
    """One pass for all the `cuts` on base + term, where `base` is (worlds or 1, profiles).

    A stratum's profiles rank the classes alike, so each lower cut only adds the next few of one order.
    """
    sums = np.empty((2, *risk.shape[:2], len(cuts)))
    base, chance, risk = map(np.ascontiguousarray, (base, np.atleast_2d(probability), risk))
    _by_rank(base, terms, np.argsort(-terms), stratum, chance, risk, cuts, np.argsort(-cuts), sums)
    return sums


@kernel
def _by_cut(
    needed: Floats, terms: Floats, highest: Floats, stratum: Ints, probability: Floats, risk: Floats, sums: Floats
) -> None:
    for world in range(len(risk)):
        own = min(world, len(terms) - 1)
        for profile in range(len(stratum)):
            term = terms[own, stratum[profile]]
            chance = probability[min(profile, len(probability) - 1)]
            for cut in range(needed.shape[2]):
                least = needed[min(world, len(needed) - 1), profile, cut]
                if highest[own, stratum[profile]] >= least:
                    flagged = cases = 0.0
                    for kind in range(len(term)):
                        share = chance[kind] * (term[kind] >= least)
                        flagged += share
                        cases += share * risk[world, profile, kind]
                    sums[0, world, profile, cut] = flagged
                    sums[1, world, profile, cut] = cases


@kernel
def _by_rank(
    base: Floats,
    terms: Floats,
    ranked: Ints,
    stratum: Ints,
    probability: Floats,
    risk: Floats,
    cuts: Floats,
    descending: Ints,
    sums: Floats,
) -> None:
    for world in range(len(risk)):
        own = min(world, len(terms) - 1)
        for profile in range(len(stratum)):
            term = terms[own, stratum[profile]]
            order = ranked[own, stratum[profile]]
            chance = probability[min(profile, len(probability) - 1)]
            flagged = cases = 0.0
            rank = 0
            for cut in descending:
                while rank < len(order) and term[order[rank]] >= cuts[cut] - base[own, profile]:
                    flagged += chance[order[rank]]
                    cases += chance[order[rank]] * risk[world, profile, order[rank]]
                    rank += 1
                sums[0, world, profile, cut] = flagged
                sums[1, world, profile, cut] = cases

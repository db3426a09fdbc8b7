"""Compiled sums over the classes that a rule flags: Σ p and Σ p risk, each (worlds, profiles, cuts).

A class is flagged where `base` (worlds or 1, profiles) plus its term, `terms` (worlds or 1, strata, classes), reaches
the cut. `stratum` is that of each profile, `probability` is (classes,) or (profiles, classes), and `risk` is
(worlds, profiles, classes).
"""

import numpy as np

from netgain.core.arrays import Floats, Ints
from netgain.core.compiled import kernel


def sums_by_cut(
    base: Floats, terms: Floats, stratum: Ints, probability: Floats, risk: Floats, mean_risk: Floats, cuts: Floats
) -> Floats:
    """One pass over the classes for each of the `cuts`, (worlds or 1, profiles or 1, cuts), that divides them."""
    sums = np.zeros((2, *risk.shape[:2], cuts.shape[2]))
    base, chance, risk, cuts = map(np.ascontiguousarray, (base, np.atleast_2d(probability), risk, cuts))
    _by_cut(base, terms, terms.min(axis=2), terms.max(axis=2), stratum, chance, risk, mean_risk, cuts, sums)
    return sums


def sums_by_rank(base: Floats, terms: Floats, stratum: Ints, probability: Floats, risk: Floats, cuts: Floats) -> Floats:
    """One pass for all the `cuts`, (cuts,).

    A stratum's profiles rank the classes alike, so each lower cut only adds the next few of one order.
    """
    sums = np.empty((2, *risk.shape[:2], len(cuts)))
    base, chance, risk = map(np.ascontiguousarray, (base, np.atleast_2d(probability), risk))
    _by_rank(base, terms, np.argsort(-terms), stratum, chance, risk, cuts, np.argsort(-cuts), sums)
    return sums


@kernel
def _by_cut(
    base: Floats,
    terms: Floats,
    lowest: Floats,
    highest: Floats,
    stratum: Ints,
    probability: Floats,
    risk: Floats,
    mean_risk: Floats,
    cuts: Floats,
    sums: Floats,
) -> None:
    for world in range(len(risk)):
        own = min(world, len(terms) - 1)
        for profile in range(len(stratum)):
            term = terms[own, stratum[profile]]
            chance = probability[min(profile, len(probability) - 1)]
            limits = cuts[min(world, len(cuts) - 1), min(profile, cuts.shape[1] - 1)]
            for cut in range(len(limits)):
                least = limits[cut] - base[own, profile]
                if lowest[own, stratum[profile]] >= least:
                    sums[0, world, profile, cut] = 1
                    sums[1, world, profile, cut] = mean_risk[world, profile]
                elif highest[own, stratum[profile]] >= least:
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

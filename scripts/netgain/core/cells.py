"""Risks and AUC over every pair of a clinical profile and a marker's value, in many worlds. Loads numba."""

import numpy as np

from netgain.core.arrays import Floats, Ints
from netgain.core.auc import TIE
from netgain.core.compiled import kernel


def risks_of_pairs(row_against: Floats, column_against: Floats, group: Ints | None = None) -> Floats:
    """1 / (1 + row × column), for odds against the event that factorise. That saves an exponential per pair.

    Parameters
    ----------
    row_against : (worlds, rows)
    column_against : (worlds, groups, columns)
    group : (rows,)
        Which group's columns each row is paired with; by default, the first.

    Returns
    -------
    (worlds, rows, columns)

    >>> risks_of_pairs(np.array([[1.0, 3.0]]), np.ones((1, 1, 1))).ravel()
    array([0.5 , 0.25])
    """
    risk = np.empty((*row_against.shape, column_against.shape[2]))
    group = np.zeros(row_against.shape[1], dtype=np.int64) if group is None else group
    _fill_risks(np.ascontiguousarray(row_against), np.ascontiguousarray(column_against), group, risk)
    return risk


@kernel
def _fill_risks(row_against: Floats, column_against: Floats, group: Ints, risk: Floats) -> None:
    for world in range(len(risk)):
        for row in range(len(group)):
            against = row_against[world, row]
            columns = column_against[world, group[row]]
            for column in range(len(columns)):
                risk[world, row, column] = 1 / (1 + against * columns[column])


def auc_by_world(weight: Floats, truth: Floats, score: Floats) -> Floats:
    """`weighted_auc` where each world ranks the cells in its own way.

    Parameters
    ----------
    weight : (worlds or 1, cells)
    truth, score : (worlds, cells)

    Returns
    -------
    (worlds,)

    >>> auc_by_world(np.ones((1, 3)), np.array([[0.0, 1.0, 0.0]]), np.array([[1.0, 2.0, 2.0]]))
    array([0.75])
    """
    # NumPy sorts numbers three times as fast as it finds their order. So each score becomes a whole number, far finer
    # than a tie, and its last bits hold the number of its cell.
    bits = score.shape[1].bit_length()
    keys = (score * (2.0 ** (62 - bits) / max(score.max(), -score.min(), 1))).astype(np.int64, order="C")
    keys <<= bits
    keys |= np.arange(score.shape[1])
    keys.sort()
    keys &= 2**bits - 1
    auc = np.empty(len(score))
    _fill_aucs(keys, np.ascontiguousarray(weight), np.ascontiguousarray(truth), np.ascontiguousarray(score), auc)
    return auc


@kernel
def _fill_aucs(order: Ints, weight: Floats, truth: Floats, score: Floats, auc: Floats) -> None:
    """Each case outranks the non-cases with a lower score, and half of those in its own run of ties."""
    for world in range(len(order)):
        shares = weight[min(world, len(weight) - 1)]
        cases = others = outranked = 0.0
        tied_cases = tied_others = 0.0
        previous = -np.inf
        for rank in range(order.shape[1]):
            cell = np.uint64(order[world, rank])
            if score[world, cell] - previous > TIE:
                outranked += tied_cases * (others - tied_others / 2)
                tied_cases = tied_others = 0.0
            previous = score[world, cell]
            case = shares[cell] * truth[world, cell]
            cases += case
            tied_cases += case
            others += shares[cell] - case
            tied_others += shares[cell] - case
        auc[world] = (outranked + tied_cases * (others - tied_others / 2)) / (cases * others)

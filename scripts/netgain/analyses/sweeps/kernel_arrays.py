"""The arrays that `lattice` hands to the compiled loops of `kernels`."""

from typing import NamedTuple

from netgain.core.arrays import Bools, Floats, Ints

NODE = 0.125  # spacing, in logits, of the grid on which a score's mean risk is tabulated
CLUMP = 8  # neighbouring lattice points that count as one for that purpose, with their mean and variance
BLOCK = 32  # loops of a multiple of this length leave no remainder to be done one number at a time


class Lattice(NamedTuple):
    """Each panel's units as shifts of the index row * width + column, where a row is a value of D.

    Attributes
    ----------
    chance, shift : (panels, units, outcomes)
    start : (panels,)
        The index with no shift.
    axes : (panels, 3)
        The score less its mean is axes[0] + axes[1] * row + axes[2] * column.
    """

    chance: Floats
    shift: Ints
    start: Ints
    axes: Floats
    rows: int
    width: int


class ScoreBatch(NamedTuple):
    """Scores to judge, with those of one panel together.

    Attributes
    ----------
    panel, world : (scores,)
        Whose lattice each has, and the truth that it is judged under.
    axes : (scores, 3)
        Its own, as in `Lattice`.
    is_new : (scores,)
        False where only the world differs from the score before.
    """

    panel: Ints
    world: Ints
    axes: Floats
    is_new: Bools


class Recentring(NamedTuple):
    """A scheme as equations: the mean of `curve`(u + S) must have each logit in `targets`.

    A profile's intercept is its root u, or the only one, plus its `offset`. These are the equations of
    `core.recentring`. A million scores need them solved, and they all share one curve, so reading the roots off its
    table is what makes a sweep take seconds.
    """

    curve: Floats
    targets: Floats
    offset: Floats


class RiskBins(NamedTuple):
    """Those fields of `core.binning.Bins`."""

    logit: Floats
    distinct: Floats
    places: Floats


class Scratch(NamedTuple):
    """Room for one score's working.

    Attributes
    ----------
    work : (2, length)
        The law before and after a pass of the convolution.
    table : (rows * width,)
        The law after the last.
    tail : (rows, width + 1)
        Each row's mass from each column on.
    clumps : (clumps, 4)
        Each one's mass, its row, and the mean and variance of its column.
    nodes, levels
        The law of the score, and the logit of its mean risk at each intercept.
    roots : (profiles,)
    """

    work: Floats
    table: Floats
    tail: Floats
    clumps: Floats
    nodes: Floats
    levels: Floats
    roots: Floats

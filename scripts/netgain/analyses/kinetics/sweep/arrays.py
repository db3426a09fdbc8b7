"""What the compiled moves work on. In shapes, `width` is the number of subjects rounded up to a multiple of 8.

The extra subjects have no rows, never move, and are in no sum.
"""

from typing import NamedTuple

from netgain.core.arrays import Bools, Floats, Ints

SIZE = 5  # parameters held per curve. Exponential decay holds the fifth at `NO_SHAPE`
LOG_Y0, LOG_RISE, LOG_T1, LOG_ALPHA, LOG_K = range(SIZE)
NO_SHAPE = -30.0  # a log k at which power-law decay is exponential to the last digit
SWEEPS = 8  # of all the cheap moves in one draw, which ends with the peak jumps
SHIFT = 0  # the kind of a move of the population. Kind 1 + q stretches parameter q


class SlottedRows(NamedTuple):
    """The measurements in slots. A slot holds at most one row of each subject, all of one biomarker.

    Subjects with more rows come first, so that later slots are short.

    Attributes
    ----------
    t_noise
        Whether the noise is Student's t, and not normal.
    first_slot : (biomarkers + 1,)
    slot_start : (slots + 1,)
        Subject i's row of a slot is at `slot_start[slot] + i` of the next three.
    time_days, log_value, side
        The time is negative where a subject has no row.
    censored : (slots,)
        A slot's rows are all exact or all censored.
    n_exact : (biomarkers,)
    decay_level : (biomarkers, width)
        The log level about which each curve was seen to fall.
    """

    n_subjects: int
    t_noise: bool
    first_slot: Ints
    slot_start: Ints
    time_days: Floats
    log_value: Floats
    side: Floats
    censored: Bools
    n_exact: Ints
    decay_level: Floats


class GroupPrior(NamedTuple):
    """`size` is the number of free parameters. Unless the biomarkers are `linked`, `between` stays the identity."""

    size: int
    linked: bool
    mean: Floats
    mean_precision: Floats
    noise_shape: float
    noise_rate: float
    within_omega: Floats
    within_nu: float
    between_omega: Floats
    between_nu: float


class ChainState(NamedTuple):
    """Where a chain is. A subject's parameters have the precision kron(between, within), and the noise has `tau`.

    Attributes
    ----------
    theta : (biomarkers, 5, width)
    mean : (biomarkers, 5)
    within : (5, 5)
    between : (biomarkers, biomarkers)
    tau : (biomarkers,)
    """

    theta: Floats
    mean: Floats
    within: Floats
    between: Floats
    tau: Floats


class Tuning(NamedTuple):
    """What warm-up has learnt of each subject.

    Attributes
    ----------
    walk_root : (biomarkers, 5, 5, width)
        Maps uniform numbers to a step of the walk.
    archive : (snapshots, biomarkers, 5, width)
        Earlier positions, in the walk's coordinates.
    response : (1 + size, biomarkers, 5, 5, width)
        Maps the population's step to the subject's, for each kind of move.
    """

    walk_root: Floats
    archive: Floats
    response: Floats


class SubjectDice(NamedTuple):
    """Random numbers for the moves of single subjects. The first axis is the sweep.

    Attributes
    ----------
    walk, walk_verdicts : (sweeps, steps, biomarkers, 5, width), (sweeps, steps, biomarkers, width)
        Uniform 16-bit integers, and uniform numbers to judge by.
    archive : (sweeps, 2, width)
        Uniform: one for the step's sign and length, and one to judge by.
    snapshots : (sweeps, 2)
    """

    walk: Ints
    walk_verdicts: Floats
    archive: Floats
    snapshots: Ints


class PopulationDice(NamedTuple):
    """Random numbers for the population's moves. The first axis is the sweep.

    A move is accepted if its log ratio is over its `bar`, which is the log of a uniform number.

    Attributes
    ----------
    kinds, steps, bars : (sweeps, moves), (sweeps, moves, biomarkers, 5), (sweeps, moves)
        Of the shifts and stretches.
    within, between
        Bartlett triangles.
    trade : (sweeps, 2)
        A step and its bar.
    mean : (sweeps, biomarkers * size)
        Standard normal.
    noise : (sweeps, biomarkers, 2)
        A step and its bar.
    """

    kinds: Ints
    steps: Floats
    bars: Floats
    within: Floats
    between: Floats
    trade: Floats
    mean: Floats
    noise: Floats


class JumpDice(NamedTuple):
    """Random numbers for the peak jumps, each (draws, jumps, ...): whose curve leads, standard normals, and bars."""

    subject: Ints
    biomarker: Ints
    normals: Floats
    bars: Floats


class Work(NamedTuple):
    """Room for the sweeps' intermediate results. Only `log_likelihood`, of the present curves, outlives a move.

    Attributes
    ----------
    log_likelihood, proposed : (biomarkers, width)
    step, candidate, deviation : (biomarkers, 5, width)
    lanes : (8, width)
    matrix, vectors : (biomarkers * 5, biomarkers * 5), (5 + biomarkers, biomarkers * 5)
        In double precision.
    """

    log_likelihood: Floats
    proposed: Floats
    step: Floats
    candidate: Floats
    deviation: Floats
    lanes: Floats
    matrix: Floats
    vectors: Floats


class JumpWork(NamedTuple):
    """Room for a jump, in double precision: five square matrices of biomarkers * 5, and vectors of that length."""

    matrices: Floats
    vectors: Floats


class Tally(NamedTuple):
    """What tuning needs to know of a run.

    Attributes
    ----------
    walk, noise : (biomarkers, width), (biomarkers,)
        Steps accepted in a sweep, as a share, summed over sweeps.
    population : (2, kinds)
        Moves tried, and moves accepted.
    information : (biomarkers, width, 5, 5)
        The curvature of each curve's log likelihood at the end.
    log_likelihood : (biomarkers, width)
        Also at the end.
    """

    walk: Floats
    population: Floats
    noise: Floats
    information: Floats
    log_likelihood: Floats
